//! The recording as a graph of actions, the pages they ran on, and values. It holds raw values, so it can be
//! neither printed nor serialised.

use std::collections::HashMap;

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::graphmap::DiGraphMap;
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use crate::error::{Cause, Note, Refusal};
use crate::trace::evidence;
use crate::trace::tree::{self, Tree};
use crate::words::{self, Words};
use crate::workflow::{self, Parameter, Target};

/// Indexes into [`Ir`]'s lists.
pub(crate) type ActionId = usize;
pub(crate) type PageId = usize;
pub(crate) type ValueId = usize;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Node {
    Action(ActionId),
    Page(PageId),
    Value(ValueId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Edge {
    /// From a page to an action that ran on it.
    Hosts,
    /// From an action to the page that it left behind.
    LeadsTo,
    /// From a value to an action.
    Flows(Place),
}

/// Where in an action a value ends up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    /// In a field or an address.
    Entry,
    /// In the target's name or address.
    Target,
    Row,
}

#[derive(Default)]
pub(crate) struct Ir {
    pub run: RunInfo,
    /// In the order they were reached. The address is `None` where the recording never gives it.
    pub pages: Vec<Option<Url>>,
    pub views: Vec<View>,
    pub actions: Vec<Action>,
    pub values: Vec<Value>,
    pub notes: Vec<Note>,
    graph: DiGraphMap<Node, Edge>,
    /// For each heading, by ref and text, the position of the first view that showed it.
    headings: HashMap<(String, String), usize>,
}

#[derive(Default)]
pub(crate) struct RunInfo {
    pub id: String,
    pub webbrain_version: String,
    pub ended_at: u64,
    pub title: String,
    /// What the user asked for. It shows which words they knew a record by.
    pub request: Words,
    pub tool_count: usize,
    /// Calls that only read the page's tree: neither steps nor skipped.
    pub tree_count: usize,
    pub always_warns_on_close: bool,
    /// The recording finds elements by selectors, so running it once would give more evidence.
    pub can_run_live: bool,
}

/// What one read showed of the page.
pub(crate) struct View {
    /// How many actions came before it.
    pub position: usize,
    pub tree: Tree,
}

pub(crate) struct Action {
    pub seq: u64,
    pub tool: String,
    pub intent: Intent,
    /// What it acted on; a drag has two.
    pub elements: Vec<Element>,
    pub outcome: Outcome,
    pub fate: Fate,
}

pub(crate) enum Intent {
    /// Free of values as it is.
    Ready(workflow::Action),
    Open {
        url: Url,
        how: Opening,
    },
    /// `text` is `None` where the recording withheld it.
    Type {
        text: Option<SecretString>,
        clear: bool,
        submit: bool,
    },
    Upload {
        path: Option<SecretString>,
        download: Option<u64>,
    },
    Drag,
    /// `text` is what the element said.
    Read {
        text: SecretString,
        table: bool,
    },
    Unsupported(Cause),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Opening {
    Here,
    NewTab,
    Download { id: Option<u64> },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fate {
    Kept,
    /// It changed nothing, or another action stands for it.
    Void,
    /// It changed the page, and the user left it out.
    Dropped,
}

/// What the recording says about an element.
#[derive(Clone, Default)]
pub(crate) struct Element {
    pub reference: Option<String>,
    pub target: Target,
    /// A link's full address.
    pub address: Option<Url>,
    /// The address of the frame that holds it.
    pub frame: Option<Url>,
    /// The text of the card, row or region around it.
    pub context: Option<Context>,
    /// A view that shows it, and its index there.
    pub place: Option<(usize, usize)>,
    /// Where its form is sent.
    pub form_action: Option<Url>,
    /// What `wbc record` saw of it and its rivals.
    pub seen: Option<Box<evidence::Element>>,
    /// The action that typed into its form.
    pub form_of: Option<ActionId>,
}

#[derive(Clone, Default)]
pub(crate) struct Context {
    pub text: String,
    pub heading: Option<String>,
    pub truncated: bool,
}

/// What the recording says that an action did.
#[derive(Default)]
pub(crate) struct Outcome {
    pub reported: Reported,
    pub verified: Option<bool>,
    pub checked: Option<bool>,
    pub url_changed: bool,
    pub sent_request: bool,
    pub downloaded: bool,
    /// The page refused a form, and the run went on.
    pub rejected: bool,
    /// The value of the option that was chosen.
    pub option_value: Option<SecretString>,
    pub dialog: Option<evidence::Dialog>,
    /// The parameter that is typed into that dialog.
    pub answer: Option<workflow::Marker>,
    /// The name of the file that was attached.
    pub file_name: Option<String>,
    /// The writes that followed; `None` if the network was not watched.
    pub writes: Option<Vec<evidence::Request>>,
    /// Something went to a worker or down a socket.
    pub sent_message: bool,
    /// It only cleared the way.
    pub optional: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Reported {
    #[default]
    Succeeded,
    FailedBeforeActing,
    FailedAfterActing,
    /// An error that does not say whether the page was touched.
    Failed,
    ReplyLost,
}

pub(crate) struct Value {
    pub recorded: Option<SecretString>,
    pub words: Words,
    /// The action that brought it in; `None` for page text that the user lifted.
    pub entered_by: Option<ActionId>,
    /// `None` when no step enters it. It must stay out of the workflow all the same.
    pub parameter: Option<Parameter>,
    /// The page gives it, not the user.
    pub is_output: bool,
}

impl Value {
    pub fn is(&self, text: &str) -> bool {
        self.recorded.as_ref().is_some_and(|recorded| recorded.expose_secret() == text)
    }

    pub fn marker(&self) -> Option<workflow::Marker> {
        self.parameter.as_ref().map(|parameter| workflow::Marker::to(&parameter.id))
    }

    /// Whether `text` gives the value away.
    pub fn shows_in(&self, text: &Words) -> bool {
        self.words.is_distinctive() && text.reveals(&self.words)
    }
}

impl Action {
    pub fn new(seq: u64, tool: &str, intent: Intent) -> Self {
        Self { seq, tool: tool.to_owned(), intent, elements: Vec::new(), outcome: Outcome::default(), fate: Fate::Kept }
    }

    pub fn refusal(&self, cause: Cause) -> Refusal {
        Refusal { seq: self.seq, tool: self.tool.clone(), cause }
    }

    pub fn target(&self) -> Option<&Target> {
        self.elements.first().map(|element| &element.target)
    }

    pub fn key(&self) -> Option<workflow::Key> {
        if let Intent::Ready(workflow::Action::PressKeys { key }) = self.intent { Some(key) } else { None }
    }

    /// Whether it only looks: it scrolls, waits or reads.
    pub fn only_looks(&self) -> bool {
        self.reads()
            || matches!(
                self.intent,
                Intent::Ready(workflow::Action::Scroll { .. } | workflow::Action::WaitForElement { .. })
            )
    }

    pub fn reads(&self) -> bool {
        matches!(self.intent, Intent::Read { .. })
            || matches!(&self.intent, Intent::Ready(action) if action.output().is_some())
    }

    /// Whether it fills a field and does no more.
    pub fn only_fills(&self) -> bool {
        matches!(self.intent, Intent::Type { submit: false, .. })
            || matches!(&self.intent, Intent::Ready(action) if action.only_fills())
    }
}

impl Ir {
    /// Joins pages and actions; `pages[i]` is the page on which action `i` ran.
    pub fn connect(&mut self, pages: &[PageId]) {
        for (action, &page) in pages.iter().enumerate() {
            let after = pages.get(action + 1).copied().unwrap_or(self.pages.len() - 1);
            self.graph.add_edge(Node::Page(page), Node::Action(action), Edge::Hosts);
            self.graph.add_edge(Node::Action(action), Node::Page(after), Edge::LeadsTo);
        }
    }

    pub fn add_view(&mut self, tree: Tree) {
        let position = self.actions.len();
        for heading in tree.nodes.iter().filter(|node| node.role == "heading") {
            self.headings.entry((heading.reference.clone(), heading.name.clone())).or_insert(position);
        }
        // An agent that waits reads the same page again and again, and one copy says it all.
        let repeats = self.views.last().is_some_and(|last| last.position == position && last.tree == tree);
        if !tree.nodes.is_empty() && !repeats {
            self.views.push(View { position, tree });
        }
    }

    pub fn showed_heading_before(&self, heading: &tree::Node, action: ActionId) -> bool {
        self.headings
            .get(&(heading.reference.clone(), heading.name.clone()))
            .is_some_and(|&position| position <= action)
    }

    fn page_beside(&self, action: ActionId, direction: petgraph::Direction) -> PageId {
        let mut neighbours = self.graph.neighbors_directed(Node::Action(action), direction);
        let page = neighbours.find_map(|node| if let Node::Page(page) = node { Some(page) } else { None });
        page.expect("connect gives every action its pages")
    }

    pub fn page_of(&self, action: ActionId) -> PageId {
        self.page_beside(action, Incoming)
    }

    /// The page that the run was on when it next did something, or ended.
    pub fn page_after(&self, action: ActionId) -> PageId {
        self.page_beside(self.next_acting(action) - 1, Outgoing)
    }

    pub fn url_of(&self, action: ActionId) -> Option<&Url> {
        self.pages[self.page_of(action)].as_ref()
    }

    pub fn url_after(&self, action: ActionId) -> Option<&Url> {
        self.pages[self.page_after(action)].as_ref()
    }

    pub fn add_flow(&mut self, value: ValueId, action: ActionId, place: Place) {
        self.graph.add_edge(Node::Value(value), Node::Action(action), Edge::Flows(place));
    }

    fn picks(&self, node: Node, direction: petgraph::Direction) -> bool {
        self.graph
            .edges_directed(node, direction)
            .any(|(.., edge)| matches!(edge, Edge::Flows(Place::Target | Place::Row)))
    }

    pub fn is_used(&self, value: ValueId) -> bool {
        self.graph.contains_node(Node::Value(value))
    }

    /// Whether some step picks its element by this value.
    pub fn picks_an_element(&self, value: ValueId) -> bool {
        self.picks(Node::Value(value), Outgoing)
    }

    /// Whether a value decides which element this action takes.
    pub fn is_picked_by_value(&self, action: ActionId) -> bool {
        self.picks(Node::Action(action), Incoming)
    }

    pub fn kept(&self) -> Vec<ActionId> {
        (0..self.actions.len()).filter(|&action| self.actions[action].fate == Fate::Kept).collect()
    }

    pub fn step_id(&self, action: ActionId) -> String {
        format!("step_{}", self.actions[..=action].iter().filter(|action| action.fate == Fate::Kept).count())
    }

    /// The next action that changed something, or the number of actions.
    pub fn next_acting(&self, action: ActionId) -> ActionId {
        (action + 1..self.actions.len())
            .find(|&next| self.actions[next].fate != Fate::Void)
            .unwrap_or(self.actions.len())
    }

    /// The actions that changed something before this one, latest first.
    pub fn acting_before(&self, action: ActionId) -> impl Iterator<Item = ActionId> + '_ {
        (0..action).rev().filter(|&earlier| self.actions[earlier].fate != Fate::Void)
    }

    pub fn views_before(&self, action: ActionId) -> &[View] {
        &self.views[..self.views.partition_point(|view| view.position <= action)]
    }

    /// The reads between this action and the next that changed something.
    pub fn views_after(&self, action: ActionId) -> &[View] {
        &self.views_before(self.next_acting(action))[self.views_before(action).len()..]
    }

    pub fn tree_of(&self, element: &Element) -> Option<(&Tree, usize)> {
        element.place.map(|(view, index)| (&self.views[view].tree, index))
    }

    /// Every node that was shown before the action, but for selects and their options: a value that is chosen
    /// from a list is always there first.
    pub fn nodes_before(&self, action: ActionId) -> impl Iterator<Item = &tree::Node> {
        let in_select = |tree: &Tree, node: &tree::Node| {
            node.role == "combobox" || node.parent.is_some_and(|parent| tree.nodes[parent].role == "combobox")
        };
        self.views_before(action)
            .iter()
            .flat_map(move |view| view.tree.nodes.iter().filter(move |node| !in_select(&view.tree, node)))
    }

    /// The values that the page may hold when `action` runs: longest first, then latest first.
    pub fn values_before(&self, action: ActionId) -> Vec<ValueId> {
        let mut values: Vec<ValueId> = (0..self.values.len())
            .rev()
            .filter(|&value| self.values[value].entered_by.is_none_or(|at| at < action))
            .collect();
        values.sort_by_key(|&value| std::cmp::Reverse(self.values[value].words.as_slice().len()));
        values
    }

    /// Whether `text` gives away a value that was entered before `action`.
    pub fn shows_a_value(&self, text: &str, action: ActionId) -> bool {
        // A page may build an id from a value, as in "openBlueHeron".
        let spellings = [Words::of(text), Words::of(&words::of_identifier(text).join(" "))];
        let mut earlier = self.values.iter().filter(|value| value.entered_by.is_none_or(|at| at < action));
        earlier.any(|value| spellings.iter().any(|words| value.shows_in(words)))
    }
}
