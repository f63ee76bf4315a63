import { apiResource } from '../objects/api-resource.ts';
import { job } from './job.ts';
import { templatedKind } from './templated.ts';

export const cronJob = templatedKind({
  resource: { ...apiResource('CronJob', 'cronjobs', 'batch/v1', 'batch/v1beta1'), shortName: 'cj' },
  controller: 'job',
  podLabels: job.podLabels,
  templatePath: ['spec', 'jobTemplate', 'spec', 'template'],
});
