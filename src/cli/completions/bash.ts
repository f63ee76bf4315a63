import { type CommandGrammar, quoted, type Values } from './grammar.ts';

/** The script works without the bash-completion package, and on the bash 3 of macOS. */
export function bashScript(commands: readonly CommandGrammar[]): string {
  return `_seatrial() {
  local command=seatrial current=\${COMP_WORDS[COMP_CWORD]} previous=\${COMP_WORDS[COMP_CWORD-1]}
  local word options words files
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    case "$command $word" in
      ${commands.map(({ path }) => quoted(path)).join(' | ')}) command="$command $word" ;;
    esac
  done
  # bash makes three words of --format=json.
  if [[ $current == = ]]; then
    current=
  elif [[ $previous == = ]]; then
    previous=\${COMP_WORDS[COMP_CWORD-2]}
  fi
  case $command in
${commands.flatMap(commandLines).join('\n')}
  esac
  [[ $current == -* ]] && words=$options files=
  [[ $files ]] || compopt +o default 2>/dev/null
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}
complete -o default -F _seatrial seatrial
`;
}

function commandLines({ path, subcommands, options, operands }: CommandGrammar): string[] {
  const names = subcommands.map(({ name }) => name);
  return [
    `    ${quoted(path)})`,
    `      options=${quoted(options.flatMap(({ flags }) => flags).join(' '))}`,
    '      case $previous in',
    ...options.flatMap(({ flags, values }) =>
      values ? `        ${flags.join(' | ')}) ${offer(values)} ;;` : [],
    ),
    `        *) ${offer(names.length > 0 ? names : operands)} ;;`,
    '      esac ;;',
  ];
}

function offer(values: Values): string {
  return values === 'files' ? 'files=yes' : `words=${quoted(values.join(' '))}`;
}
