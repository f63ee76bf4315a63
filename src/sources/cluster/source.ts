import type { Source } from '../source.ts';

export const cluster: Source = {
  async discover(_files, { options: { cluster: reading } }) {
    if (!reading) return [];
    const { loadCluster } = await import('./unit.ts');
    return [
      { key: 'cluster', uses: () => false, render: async () => [await loadCluster(reading)] },
    ];
  },
};
