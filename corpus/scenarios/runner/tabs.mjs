// The tabs of a run, and what a step sets off in them: a dialog, a popup, a download or a file chooser.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** @typedef {import('./scenarios.mjs').Step} Step */

/**
 * Makes a file to upload.
 * @param {string} folder
 * @param {string} name
 */
export function fileToUpload(folder, name) {
  const path = join(folder, name);
  writeFileSync(path, `Contents of ${name}`);
  return path;
}

export class Tabs {
  /**
   * @param {import('playwright-core').Page} first
   * @param {string} folder For the files to upload.
   */
  constructor(first, folder) {
    this.pages = [first];
    this.folder = folder;
  }

  /** @param {Step} step */
  pageOf(step) {
    return this.pages[step.tab ?? 0];
  }

  /**
   * @param {Step} step
   * @param {() => Promise<unknown>} act
   */
  async perform(step, act) {
    const page = this.pageOf(step);
    if (step.dialog === 'accept') page.once('dialog', (dialog) => dialog.accept(step.text));
    if (step.dialog === 'dismiss') page.once('dialog', (dialog) => dialog.dismiss());
    await Promise.all([
      step.opens === 'popup' && page.waitForEvent('popup').then((popup) => this.pages.push(popup)),
      step.opens === 'download' && page.waitForEvent('download'),
      step.action === 'upload' &&
        page.waitForEvent('filechooser').then((chooser) => chooser.setFiles(fileToUpload(this.folder, `${step.text}`))),
      act().catch((error) => {
        // A popup may close itself before the click on its last button has been acknowledged.
        if (!(step.closes && page.isClosed())) throw error;
      }),
    ]);
  }
}
