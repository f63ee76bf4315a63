import type { TrialPage } from '../../trial-page.ts';
import { embeddedJson } from '../data.ts';
import { html } from '../dom.ts';
import { badge, masthead, problemsAlert, tiles } from '../parts.ts';
import { prose } from '../words.ts';
import { sectionOf } from './sections.ts';
import { eventsSection, timelineSection } from './timeline.ts';

const page: TrialPage = JSON.parse(await embeddedJson());

document.body.append(
  masthead(page.title),
  html(
    'main',
    {},
    html('p', { class: 'outcome' }, badge(page.tone, page.outcome)),
    html('h1', {}, prose(page.summary)),
    tiles(page.figures),
    problemsAlert(page.problems),
    (page.overview ?? []).map(sectionOf),
    timelineSection(page.timeline),
    page.sections.map(sectionOf),
    eventsSection(page.timeline),
  ),
);
