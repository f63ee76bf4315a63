/** Git sets these in a hook, and they would lead from a submodule to the repository around it. */
const WITHOUT_HOOK_VARIABLES = {
  GIT_DIR: undefined,
  GIT_COMMON_DIR: undefined,
  GIT_INDEX_FILE: undefined,
};

/**
 * Returns the variables that keep git inside one repository and off the network. They are needed since
 * a repository's own config can move its work tree, and name a program that fetches missing objects.
 */
export function confinedTo(repository: string): Record<string, string | undefined> {
  return {
    ...WITHOUT_HOOK_VARIABLES,
    GIT_WORK_TREE: repository,
    GIT_NO_LAZY_FETCH: '1',
    GIT_ALLOW_PROTOCOL: 'none',
  };
}
