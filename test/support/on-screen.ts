import type { Locator, Page } from 'playwright-core';

/** Whether a reader sees an element now: its middle is in the window, and no bar lies over it. */
export function isOnScreen(locator: Locator): Promise<boolean> {
  return locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(element.ownerDocument.elementFromPoint(x + width / 2, y + height / 2));
  });
}

/** Returns the runs of letters and digits that are drawn on more than one line. */
export function brokenWordsIn(page: Page): Promise<string[]> {
  return page.evaluate(`{
    const broken = [];
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    const range = document.createRange();
    while (texts.nextNode()) {
      if (texts.currentNode.parentElement.closest('script')) continue;
      for (const { 0: word, index } of texts.currentNode.data.matchAll(/[a-z\\d]+/gi)) {
        range.setStart(texts.currentNode, index);
        range.setEnd(texts.currentNode, index + word.length);
        if (new Set([...range.getClientRects()].map(({ y }) => y)).size > 1) broken.push(word);
      }
    }
    broken;
  }`);
}
