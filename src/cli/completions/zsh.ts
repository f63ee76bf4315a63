import { type CommandGrammar, type OptionGrammar, quoted, type Values } from './grammar.ts';

/** The script can be sourced, or saved as _seatrial in a folder of $fpath. */
export function zshScript(commands: readonly CommandGrammar[]): string {
  return `#compdef seatrial

${commands.map(functionOf).join('\n')}
if [[ $funcstack[1] == _seatrial ]]; then
  _seatrial "$@"
else
  compdef _seatrial seatrial
fi
`;
}

function functionOf({ path, subcommands, options, operands }: CommandGrammar): string {
  const name = `_${path.replaceAll(' ', '_')}`;
  const call = (...rest: string[]) =>
    ['  _arguments -S', ...[...options.flatMap(specsOf), ...rest].map(quoted)].join(' \\\n    ');
  if (subcommands.length === 0)
    return `${name}() {\n${call(`*:argument:${actionOf(operands)}`)}\n}\n`;
  const described = subcommands.map((each) => quoted(`${each.name}:${each.description}`));
  return `${name}() {
  local context state state_descr line
  local -A opt_args
  local -a subcommands=(
    ${described.join('\n    ')}
  )
${call('1: :->command', '*:: :->rest')} && return
  case $state in
    command) _describe command subcommands ;;
    rest) (( $+functions[${name}_$words[1]] )) && ${name}_$words[1] ;;
  esac
}
`;
}

function specsOf({ flags, description, values }: OptionGrammar): string[] {
  const explanation = `[${description.replaceAll(/[\\[\]]/g, '\\$&')}]`;
  return flags.map((flag) => {
    if (!values) return `${flag}${explanation}`;
    return `*${flag}${flag.startsWith('--') ? '=' : '+'}${explanation}:value:${actionOf(values)}`;
  });
}

function actionOf(values: Values): string {
  if (values === 'files') return '_files';
  return values.length > 0 ? `(${values.join(' ')})` : ' ';
}
