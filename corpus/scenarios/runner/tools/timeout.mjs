/** The longest that either tool waits for a page, a target or an effect. No scenario is slower than half of it. */
export const TIMEOUT_SECS = 3;
