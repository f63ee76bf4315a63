/** A tool that makes objects by running the user's code, or from state that is not in the repository. */
export interface Tool {
  /** Matches the paths of its files, written with forward slashes. */
  readonly files: RegExp;
  /** Matches text that shows a use for Kubernetes. A tool without it has no other use. */
  readonly evidence?: RegExp;
  /** Whether the file only marks a project, so that the evidence may be in any file beside it. */
  readonly marksProject?: boolean;
  readonly reason: string;
}

const KUBERNETES_WORDS =
  /\b(apiVersion|containers|k8s|k\.libsonnet|kube\.libsonnet|kubernetes)\b|\b(deployment|statefulSet|daemonSet|cronJob)(\.new|\(|: )/i;

const pipe = (command: string) => `pipe \`${command}\` to \`seatrial check -\``;

export const TOOLS: readonly Tool[] = [
  {
    files: /\.(tf|tofu)(\.json)?$/,
    evidence:
      /(^[ \t]*resource\s+"?|^[ \t{]*"|"resource"\s*:\s*\{\s*")(helm_release|kubernetes_\w+|(kubectl|k8s)_manifest|kustomization_resource|argocd_application\w*)("?\s+"?[\w-]+"?\s*\{|"\s*:\s*[{[])/m,
    reason: 'Terraform that deploys to Kubernetes; check what it made with --cluster',
  },
  {
    files: /\.(jsonnet|libsonnet)$/,
    evidence: KUBERNETES_WORDS,
    reason: `Jsonnet, which was not evaluated; ${pipe('jsonnet -y')}`,
  },
  {
    // cue.mod holds the schemas that a module imports.
    files: /\.cue$(?<!\/cue\.mod\/.*)/,
    evidence: KUBERNETES_WORDS,
    reason: `CUE, which was not evaluated; ${pipe('cue export')}`,
  },
  {
    files: /\.(dhall|pkl|k|ncl|star)$/,
    evidence: KUBERNETES_WORDS,
    reason: 'Dhall, Pkl, KCL, Nickel or Starlark; pipe its output to `seatrial check -`',
  },
  {
    files: /\/Pulumi\.ya?ml$/,
    evidence: /pulumi[-_/.]kubernetes|\btype: *["']?kubernetes:/i,
    marksProject: true,
    reason: 'Pulumi programs, which were not run; check what they made with --cluster',
  },
  {
    files: /\/cdk(tf)?\.json$/,
    evidence: /cdk8s|provider-(kubernetes|helm)|hashicorp\/(kubernetes|helm)|lambda-layer-kubectl/,
    marksProject: true,
    reason: 'CDK programs, which were not run; check what they made with --cluster',
  },
  {
    files: /\/cdk8s\.ya?ml$/,
    reason: 'cdk8s apps, which were not run; check the folder that `cdk8s synth` writes',
  },
  {
    files: /\/(Tiltfile|(skaffold|devspace|fleet)\.ya?ml)$/,
    evidence: /\bhelm_(remote|resource)\(|^[ \t-]*remoteChart:|^[ \t]*helm:[^]{0,500}?\brepo:/m,
    reason: 'Remote charts of Tilt, Skaffold, DevSpace or Fleet, which were not rendered',
  },
];
