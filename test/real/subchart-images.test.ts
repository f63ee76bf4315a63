import { expect, it } from 'vitest';
import { matchesOf, running } from '../support/matches.ts';

const chart = (name: string) => `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`;

it("takes a subchart's template for a manifest in its Dockerfile's folder", async () => {
  const files = {
    'app/Chart.yaml': `${chart('app')}dependencies: [{name: cart, version: 1.0.0, repository: "file://../cart/chart"}]`,
    'cart/chart/Chart.yaml': chart('cart'),
    'cart/chart/templates/cart.yaml': running('acme/shop-cart', 'cart')['k8s/cart.yaml'],
    'cart/Dockerfile': 'FROM nginx:1.27\n',
    'web/Dockerfile': 'FROM nginx:1.27\n',
  };
  expect((await matchesOf(files, ['app'])).matches).toEqual(['cart/Dockerfile: its name']);
});

it.each([{}, { 'chart/values-prod.yaml': 'replicas: 2\n' }])(
  "matches a chart's only image by its place, with the values %j",
  async (values) => {
    const files = {
      'chart/Chart.yaml': chart('web'),
      'chart/values.yaml': 'replicas: 1\n',
      'chart/templates/web.yaml': running('acme/storefront', 'web')['k8s/web.yaml'],
      Dockerfile: 'FROM nginx:1.27\n',
      ...values,
    };
    expect((await matchesOf(files, ['chart'])).matches).toEqual(['Dockerfile: its place']);
  },
);
