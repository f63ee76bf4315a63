/** The text of a CEL expression. What these helpers return is an operand without more brackets. */
export type Cel = string;

export function quoted(text: string): Cel {
  return `'${text.replaceAll(/['\\]/g, String.raw`\$&`)}'`;
}

export function listOf(texts: Iterable<string>): Cel {
  return `[${[...texts].map(quoted).join(', ')}]`;
}

export function all(...conditions: readonly Cel[]): Cel {
  return joined(conditions, '&&');
}

export function any(...conditions: readonly Cel[]): Cel {
  return joined(conditions, '||');
}

export function not(condition: Cel): Cel {
  return `!(${condition})`;
}

export function choose(condition: Cel, then: Cel, otherwise: Cel): Cel {
  return `(${condition}\n${indented(`? ${then}\n: ${otherwise}`)})`;
}

/** Binds a name to a value within a condition. CEL has no `let`, but a list of one does the same. */
export function withBinding(name: string, value: Cel, condition: Cel): Cel {
  return `[${value}].exists(${name},\n${indented(condition)})`;
}

/** A template tag that builds a CEL string, in which each `${…}` part is an expression. */
export function sentence(texts: TemplateStringsArray, ...parts: readonly Cel[]): Cel {
  return texts
    .flatMap((text, at) => [text && quoted(text), parts[at]])
    .filter(Boolean)
    .join(' + ');
}

export function indented(expression: Cel): Cel {
  return expression.replaceAll(/^/gm, '  ');
}

function joined(conditions: readonly Cel[], operator: string): Cel {
  if (conditions.length === 1) return conditions.join('');
  return `(${conditions.join(` ${operator}\n`).replaceAll('\n', '\n ')})`;
}
