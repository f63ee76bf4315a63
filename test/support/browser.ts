import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, type BrowserContextOptions, chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { project } from './project.ts';

/** Gives a way to open a report from disk. The test fails if the page makes a request or logs an error. */
export function useChromium() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({
      executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium',
    });
  });
  afterAll(() => browser.close());

  return async function open(report: string, hash = '', options: BrowserContextOptions = {}) {
    const address = pathToFileURL(join(project({ 'report.html': report }), 'report.html')).href;
    const page = await browser.newPage({ offline: true, ...options });
    const faults: string[] = [];
    page.setDefaultTimeout(60_000);
    page.on(
      'request',
      (request) => request.url().startsWith(address) || faults.push(request.url()),
    );
    page.on('console', (message) => faults.push(message.text()));
    page.on('pageerror', ({ message }) => faults.push(message));
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    await page.goto(`${address}${hash}`);
    await page.locator('h1').waitFor();
    return page;
  };
}
