/** A Deployment whose image `npm start` runs, for the rule tester. */
export function npmService(base: string, { lines = '', container = '', files = '' } = {}) {
  return `
  kind: Deployment
  spec: {template: {spec: {containers: [{name: web, ${container}}]}}}
  # Dockerfile
  FROM ${base}
  WORKDIR /app
  COPY . .
  CMD ["npm", "start"]
  ${lines.replaceAll('\n', '\n  ')}
  # package.json
  {"scripts": {"start": "node server.js"}}
  ${files.replaceAll('\n', '\n  ')}`;
}
