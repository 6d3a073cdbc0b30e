// A workload as the `webbrain-trace/1` of an agent that reads each view once and then acts on it.

import { forms } from './workloads.mjs';

/** @typedef {{ name: string, args: object, result: object }} Call */

const STARTED_AT = Date.UTC(2026, 0, 1);

/**
 * @param {import('./workloads.mjs').Workload} workload
 * @param {string} origin
 */
export function traceOf(workload, origin) {
  const runId = `run_bench_${workload.name}`;
  const events = calls(workload, origin).map((call, index) => ({
    runId,
    seq: index + 1,
    ts: STARTED_AT + (index + 1) * 1000,
    kind: 'tool',
    data: { step: index + 1, ...call, latencyMs: 100 },
  }));
  const endedAt = STARTED_AT + events.length * 1000;
  const run = {
    runId,
    conversationId: null,
    startedAt: STARTED_AT,
    endedAt,
    status: 'done',
    mode: 'act',
    userMessage: `Do the ${workload.name} workload.`,
    tabUrl: origin + workload.path,
    tabTitle: workload.heading,
  };
  return { schema: 'webbrain-trace/1', exportedAt: endedAt, run, events };
}

/**
 * @param {import('./workloads.mjs').Workload} workload
 * @param {string} origin
 * @returns {Call[]}
 */
function calls(workload, origin) {
  let refCount = 0;
  const newRef = () => `ref_100000000000${++refCount}`;
  let url = origin + workload.path;
  let heading = workload.heading;

  const all = [];
  for (const { inputs, button } of forms(workload)) {
    const refs = inputs.map(newRef);
    const buttonRef = newRef();
    const controls = [
      ` form [${newRef()}]`,
      ...inputs.flatMap((input, index) => treeLines(input, refs[index], newRef)),
      `  button "${button.label}" [${buttonRef}] type="submit"`,
    ];
    const nextUrl = button.loads ? origin + button.loads : url;
    all.push(
      readTree(heading, controls, newRef),
      ...inputs.map((input, index) => set(input, refs[index])),
      click(button.label, buttonRef, url, nextUrl),
    );
    [url, heading] = [nextUrl, button.shows];
  }
  const report = { summary: 'Finished.', outcome: 'success' };
  const done = { name: 'done', args: report, result: { done: true, ...report, verification: { pageUrl: url } } };
  return [...all, readTree(heading, [], newRef), done];
}

/** @type {(heading: string, controls: string[], newRef: () => string) => Call} */
function readTree(heading, controls, newRef) {
  const pageContent = [`main [${newRef()}]`, ` heading "${heading}" [${newRef()}]`, ...controls].join('\n');
  return { name: 'get_accessibility_tree', args: { filter: 'visible' }, result: { pageContent } };
}

/** @type {(input: import('./workloads.mjs').Input, ref: string, newRef: () => string) => string[]} */
function treeLines(input, ref, newRef) {
  switch (input.role) {
    case 'textbox':
      return [`  textbox "${input.label}" [${ref}] type="text"`];
    case 'checkbox':
      return [`  checkbox "${input.label}" [${ref}] type="checkbox" checked=false`];
    case 'combobox':
      // The extension names a select after its current option, not its label.
      return [
        `  combobox "${input.options[0]}" [${ref}]`,
        ...input.options.map((text, index) => `   option "${text}" [${newRef()}]${index === 0 ? ' (selected)' : ''}`),
      ];
  }
}

/** @type {(input: import('./workloads.mjs').Input, ref_id: string) => Call} */
function set({ role, label, field, value }, ref_id) {
  const verified = { success: true, verified: true, ref_id };
  const names = { name: field, id: field, autocomplete: null, ariaLabel: null, placeholder: null, labelText: label };
  switch (role) {
    case 'textbox':
      return {
        name: 'set_field',
        args: { ref_id, text: value },
        result: { ...verified, method: 'set_field', fieldMeta: { tag: 'input', type: 'text', ...names } },
      };
    case 'combobox': {
      const fieldMeta = { tag: 'select', type: 'select', ...names };
      return {
        name: 'type_ax',
        args: { ref_id, text: value },
        result: { ...verified, method: 'type_ax_select', value, fieldMeta },
      };
    }
    case 'checkbox': {
      const element = { tag: 'input', type: 'checkbox', name: label, selector: `#${field}` };
      const change = { checkedBefore: false, checkedAfter: true, changed: true };
      return {
        name: 'set_checked',
        args: { ref_id, checked: true },
        result: { ...verified, method: 'set_checked', ...element, ...change },
      };
    }
  }
}

/** @type {(name: string, ref_id: string, previousUrl: string, currentUrl: string) => Call} */
function click(name, ref_id, previousUrl, currentUrl) {
  const effect =
    currentUrl === previousUrl
      ? { verified: false, inconclusive: true, observedEffects: ['network_request'] }
      : { verified: true, observedEffects: ['url'], pageUrlChanged: true, previousUrl, currentUrl };
  return {
    name: 'click_ax',
    args: { ref_id },
    result: { success: true, method: 'click_ax', ref_id, tag: 'button', name, ...effect },
  };
}
