import { all, type Cel, choose, indented } from './syntax.ts';

/**
 * Whether a selector that is present is sure to match. As in kube/objects/selector.ts, a label that
 * a controller will generate is known to exist, and its value is not known.
 */
export function matches(selector: Cel, labels: Cel, generatedKeys: Cel): Cel {
  const isMet = choose(
    `term.key in ${labels}`,
    isMetBy(`${labels}[term.key]`),
    `term.key in ${generatedKeys} ? term.operator == 'Exists' : term.operator in ['NotIn', 'DoesNotExist']`,
  );
  return all(
    `${labelsIn(selector)}.all(key, key in ${labels} && ${labels}[key] == ${selector}.matchLabels[key])`,
    `${termsIn(selector)}.all(term,\n${indented(isMet)})`,
  );
}

/** Whether `wide` surely selects all that `narrow` does, because `narrow` implies its every term. */
export function includes(wide: Cel, narrow: Cel): Cel {
  const hasLabel = `${narrow}.?matchLabels[?key] == optional.of(${wide}.matchLabels[key])`;
  const hasLabelAsTerm = `${termsIn(narrow)}.exists(own, own.key == key && own.operator == 'In' && own.values == [${wide}.matchLabels[key]])`;
  const followsFromTerm = choose(
    `own.operator == 'In'`,
    `own.values.all(value, ${isMetBy('value')})`,
    `own.operator == 'DoesNotExist' && term.operator == 'NotIn' || own.operator == term.operator && term.?values.orValue([]).all(value, value in own.values)`,
  );
  const follows = choose(
    `term.key in ${labelsIn(narrow)}`,
    isMetBy(`${narrow}.matchLabels[term.key]`),
    `${termsIn(narrow)}.exists(own, own.key == term.key &&\n${indented(indented(followsFromTerm))})`,
  );
  return all(
    `${labelsIn(wide)}.all(key,\n${indented(`${hasLabel} ||\n${hasLabelAsTerm}`)})`,
    `${termsIn(wide)}.all(term,\n${indented(follows)})`,
  );
}

/** Whether `term` holds for a label that exists and has this value. */
function isMetBy(value: Cel): Cel {
  return `(term.operator == 'Exists' || term.operator != 'DoesNotExist' && (${value} in term.values) == (term.operator == 'In'))`;
}

function labelsIn(selector: Cel): Cel {
  return `${selector}.?matchLabels.orValue({})`;
}

function termsIn(selector: Cel): Cel {
  return `${selector}.?matchExpressions.orValue([])`;
}
