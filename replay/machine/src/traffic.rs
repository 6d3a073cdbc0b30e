//! The page's requests, and which of them the run caused.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use url::Url;
use wbc_compiler::scope::site_of;
use wbc_compiler::workflow::Write;

use crate::facts::{Request, RequestKind, RequestState};

/// An unprompted request that stays open this long is a long poll, and so is one that takes its place.
const LONG_POLL: Duration = Duration::from_secs(1);
/// How long a read that the run caused is waited for, and how long its body, when nothing else shows the effect.
const READ_PATIENCE: Duration = Duration::from_secs(2);
const BODY_PATIENCE: Duration = Duration::from_millis(50);

pub(crate) struct Tracked {
    pub request: Request,
    url: Option<Url>,
    /// The number of the input that caused it; `None` if the page sent it by itself.
    cause: Option<u32>,
    first_party: bool,
    is_poll: bool,
    /// A step has counted it as one that the recording showed.
    claimed: bool,
    /// When its state last changed.
    since: Duration,
}

impl Tracked {
    pub fn is_write(&self) -> bool {
        self.request.is_write()
    }

    pub fn has_failed(&self) -> bool {
        matches!(
            self.request.state,
            RequestState::Failed(_) | RequestState::Answered(400..) | RequestState::Finished(400..)
        )
    }

    fn endpoint(&self) -> (String, String) {
        endpoint(&self.request.method, &self.request.url)
    }

    pub fn status_class(&self) -> Option<u16> {
        self.request.status().map(|status| status / 100)
    }

    fn is_sign_in(&self) -> bool {
        self.url.as_ref().is_some_and(is_sign_in)
    }

    fn host(&self) -> &str {
        self.url.as_ref().and_then(Url::host_str).unwrap_or_default()
    }
}

#[derive(Default)]
pub(crate) struct Traffic {
    requests: BTreeMap<u64, Tracked>,
    inputs: u32,
    /// Whether the current document has had input. What it sends before that is its own doing.
    prompted: bool,
    /// The endpoints whose long poll has just ended. After an input, a request to one may be a save instead.
    ended_polls: HashSet<(String, String)>,
    /// Of the page that had the input.
    site: String,
}

/// Where a server sends a request whose session has expired, with a status that says all is well.
fn is_sign_in(url: &Url) -> bool {
    let path = url.path().to_lowercase().replace(['-', '_'], "");
    ["login", "logon", "signin"].iter().any(|word| path.contains(word))
}

pub(crate) fn endpoint(method: &str, url: &str) -> (String, String) {
    (method.to_owned(), without_query(url).to_owned())
}

/// Nor has it a fragment.
pub(crate) fn without_query(url: &str) -> &str {
    url.split(['?', '#']).next().unwrap_or_default()
}

impl Traffic {
    /// Requests from now on are caused by a new input to `page`.
    pub fn note_input(&mut self, page: Option<&Url>) {
        self.inputs += 1;
        self.prompted = true;
        self.site = page.map(site_of).unwrap_or_default().to_owned();
        self.ended_polls.clear();
    }

    pub fn absorb(&mut self, changed: Vec<Request>, now: Duration) {
        for request in changed {
            let is_document = matches!(request.kind, RequestKind::Page | RequestKind::Frame);
            let arrived = request.kind == RequestKind::Page
                && matches!(request.state, RequestState::Answered(200..300) | RequestState::Finished(200..300));
            match self.requests.get_mut(&request.id) {
                Some(known) => {
                    self.prompted &= !(arrived && known.request.state == RequestState::Pending);
                    if known.is_poll
                        && known.request.state == RequestState::Pending
                        && request.state != RequestState::Pending
                    {
                        self.ended_polls.insert(known.endpoint());
                    }
                    (known.request, known.since) = (request, now);
                }
                None => {
                    let url = Url::parse(&request.url).ok();
                    let first_party = url.as_ref().is_some_and(|url| site_of(url) == self.site);
                    let endpoint = endpoint(&request.method, &request.url);
                    let is_poll = self.ended_polls.contains(&endpoint);
                    if request.state == RequestState::Pending {
                        self.ended_polls.remove(&endpoint);
                    }
                    let follows = self.prompted || (request.kind == RequestKind::Page && self.inputs > 0);
                    let first_party = first_party || (is_document && request.kind == RequestKind::Page);
                    let tracked = Tracked {
                        url,
                        cause: follows.then_some(self.inputs),
                        first_party,
                        is_poll,
                        claimed: false,
                        since: now,
                        request,
                    };
                    self.requests.insert(tracked.request.id, tracked);
                    self.prompted &= !arrived;
                }
            }
        }
        for open in self.requests.values_mut().filter(|tracked| tracked.request.state == RequestState::Pending) {
            open.is_poll |= open.cause.is_none() && now - open.since >= LONG_POLL;
        }
    }

    /// The requests that the latest input caused.
    pub fn latest(&self) -> impl Iterator<Item = &Tracked> {
        self.requests
            .values()
            .filter(|tracked| tracked.cause == Some(self.inputs) && tracked.request.kind != RequestKind::Script)
    }

    /// The newest request that is the recorded one. A save on leaving a field comes one input earlier in a replay.
    pub fn counterpart(&self, recorded: &Write) -> Option<&Tracked> {
        let is_recent = |tracked: &&Tracked| {
            tracked.cause == Some(self.inputs)
                || (tracked.cause.is_some_and(|cause| cause + 1 == self.inputs) && !tracked.claimed)
        };
        let mut recent = self.requests.values().rev().filter(is_recent);
        recent.find(|tracked| {
            tracked.request.method == recorded.method
                && tracked.url.as_ref().is_some_and(|url| recorded.url.matches(url))
        })
    }

    /// Marks the writes that went as recorded, failures among them, so that they count once and as no failure.
    pub fn claim(&mut self, recorded: &[Write]) {
        let as_recorded =
            |write| self.counterpart(write).filter(|tracked| tracked.status_class() == Some(write.status_class));
        let ids: Vec<u64> = recorded.iter().filter_map(as_recorded).map(|tracked| tracked.request.id).collect();
        self.requests.iter_mut().filter(|(id, _)| ids.contains(id)).for_each(|(_, tracked)| tracked.claimed = true);
    }

    pub fn inputs(&self) -> u32 {
        self.inputs
    }

    /// Whether any input from number `first` on made the page write.
    pub fn wrote_since(&self, first: u32) -> bool {
        self.writes_since(first).next().is_some()
    }

    pub fn writes_since(&self, first: u32) -> impl Iterator<Item = &Tracked> {
        self.writes().filter(move |tracked| tracked.cause >= Some(first))
    }

    pub fn endpoints_written_since(&self, first: u32) -> impl Iterator<Item = (String, String)> {
        self.writes_since(first).map(Tracked::endpoint)
    }

    /// The writes that the run caused. One to another site is taken for analytics if the same input also wrote to the
    /// page's own site, or if that host has failed the page even unprompted.
    fn writes(&self) -> impl Iterator<Item = &Tracked> {
        let caused = || {
            self.requests.values().filter(|tracked| tracked.cause.is_some() && tracked.is_write() && !tracked.is_poll)
        };
        let wrote_home: HashSet<_> =
            caused().filter(|tracked| tracked.first_party).map(|tracked| tracked.cause).collect();
        let failed = self.requests.values().filter(|tracked| tracked.cause.is_none() && tracked.has_failed());
        let broken_hosts: HashSet<&str> = failed.map(Tracked::host).collect();
        caused().filter(move |tracked| {
            let is_analytics = tracked.request.kind == RequestKind::Beacon
                || wrote_home.contains(&tracked.cause)
                || broken_hosts.contains(tracked.host());
            tracked.first_party || !is_analytics
        })
    }

    pub fn pending_write(&self) -> Option<&Tracked> {
        self.writes().find(|tracked| tracked.request.state == RequestState::Pending)
    }

    /// Whether every write that the run caused has been answered with success.
    pub fn is_settled(&self) -> bool {
        self.pending_write().or(self.failed_write()).is_none()
    }

    /// A write that failed, or whose answer nobody saw.
    pub fn failed_write(&self) -> Option<&Tracked> {
        self.writes().filter(|write| write.request.kind != RequestKind::Beacon && !write.claimed).find(|write| {
            let mut later = self.requests.range(write.request.id + 1..).map(|(_, later)| later);
            let sends_it_again = |later: &Tracked| later.endpoint() == write.endpoint() && !later.has_failed();
            match write.request.state {
                // The page tries again by itself once it has renewed a token, or after a pause.
                RequestState::Answered(401 | 419 | 429 | 503) | RequestState::Finished(401 | 419 | 429 | 503) => {
                    !later.any(|later| later.cause == write.cause && sends_it_again(later))
                }
                // A newer save replaces an older one, and a page that leaves by itself does not need the answer.
                RequestState::Abandoned => {
                    let leaves = |other: &Tracked| {
                        other.request.kind == RequestKind::Page && other.cause == write.cause && !other.is_sign_in()
                    };
                    !later.any(sends_it_again) && !self.requests.values().any(leaves)
                }
                RequestState::Finished(300..=399) => {
                    !write.is_sign_in()
                        && later.next().is_some_and(|next| next.request.kind == RequestKind::Data && next.is_sign_in())
                }
                _ => write.has_failed(),
            }
        })
    }

    /// Whether the page is still fetching data or code that may change what it shows.
    pub fn is_fetching(&self, now: Duration) -> bool {
        self.requests.values().any(|tracked| {
            let patience = match tracked.request.state {
                RequestState::Pending => READ_PATIENCE,
                RequestState::Answered(_) => BODY_PATIENCE,
                _ => return false,
            };
            tracked.request.kind != RequestKind::Beacon && now - tracked.since < patience && !tracked.is_poll
        })
    }

    /// Whether the answer to a write has come, and the page may not have read it yet.
    pub fn is_reading_a_write(&self, now: Duration) -> bool {
        self.writes().any(|tracked| {
            matches!(tracked.request.state, RequestState::Answered(_)) && now - tracked.since < BODY_PATIENCE
        })
    }

    /// The last request for the top frame's document.
    pub fn arrival(&self) -> Option<&Tracked> {
        self.requests.values().rev().find(|tracked| tracked.request.kind == RequestKind::Page)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn post(id: u64, url: &str, state: RequestState) -> Request {
        Request { id, method: "POST".into(), url: url.into(), kind: RequestKind::Data, state }
    }

    #[test]
    fn a_long_poll_hides_its_successor_but_not_a_save_to_the_same_address() {
        let (api, page) = ("https://shop.example/graphql", Url::parse("https://shop.example/").unwrap());
        let mut traffic = Traffic::default();
        traffic.absorb(vec![post(1, api, RequestState::Pending)], Duration::ZERO);
        traffic.absorb(Vec::new(), LONG_POLL);
        traffic.note_input(Some(&page));
        traffic.absorb(vec![post(1, api, RequestState::Finished(200)), post(2, api, RequestState::Pending)], LONG_POLL);
        assert!(traffic.pending_write().is_none());

        traffic.absorb(vec![post(2, api, RequestState::Finished(200))], LONG_POLL);
        traffic.note_input(Some(&page));
        traffic.absorb(vec![post(3, api, RequestState::Pending)], LONG_POLL);
        assert_eq!(traffic.pending_write().map(|write| write.request.id), Some(3));
    }

    #[test]
    fn a_site_is_what_its_owner_has_registered() {
        for (page, own, other) in [
            ("https://www.shop.co.uk/", "https://api.shop.co.uk/", "https://stats.co.uk/"),
            ("http://10.0.0.1/", "http://10.0.0.1:81/", "http://10.9.0.1/"),
        ] {
            let mut traffic = Traffic::default();
            traffic.note_input(Url::parse(page).ok().as_ref());
            let sent = vec![post(1, own, RequestState::Finished(200)), post(2, other, RequestState::Finished(500))];
            traffic.absorb(sent, Duration::ZERO);
            assert!(traffic.wrote_since(1) && traffic.is_settled(), "{page}");
        }
    }
}
