// The browser's script is compiled against this file too, so it imports nothing.

const UNRECORDED_FILTERS = ['environment', 'namespace', 'repository'] as const;

type Filters = Readonly<Partial<Record<'owner' | (typeof UNRECORDED_FILTERS)[number], string>>>;

/** Says what a trend counts. A history has counts only by owner, so each other filter is named as not applied. */
export function trendSubjectOf(filters: Filters): string {
  const whose = filters.owner ?? 'all owners';
  const wider = UNRECORDED_FILTERS.flatMap((key) =>
    filters[key] === undefined ? [] : `every ${key} (not only ${filters[key]})`,
  );
  return wider.length > 0 ? `${whose}, in ${wider.join(' and ')}` : whose;
}
