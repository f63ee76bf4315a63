/** Git sets these in a hook, and they would lead from a submodule to the repository around it. */
const WITHOUT_HOOK_VARIABLES = {
  GIT_DIR: undefined,
  GIT_COMMON_DIR: undefined,
  GIT_INDEX_FILE: undefined,
};

/** A repository's config can move its work tree, and name the program that fetches what it lacks. */
export function confinedTo(repository: string): Record<string, string | undefined> {
  return {
    ...WITHOUT_HOOK_VARIABLES,
    GIT_WORK_TREE: repository,
    GIT_NO_LAZY_FETCH: '1',
    GIT_ALLOW_PROTOCOL: 'none',
  };
}
