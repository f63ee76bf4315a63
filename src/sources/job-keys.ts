// These are the keys of the jobs that render what lies on disk as if nothing deployed it. A job that
// deploys the same thing supersedes them.

export const chartKey = (folder: string) => `helm ${folder}`;

/** The job for a values file beside its chart. */
export const valuesKey = (path: string) => `values ${path}`;

export const overlayKey = (folder: string) => `kustomize ${folder}`;

/** Stands for one of the plain files, which are all read in one job. */
export const fileKey = (path: string) => `file ${path}`;
