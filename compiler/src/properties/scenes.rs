//! Random recordings. In each scene a value is entered, and the site gives it back somewhere.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::recorder::{FRAGMENT, ORIGIN, QUERY_VALUE, Recorder, SELECTOR, line};
use super::values::{self, InAddress, InText, Typed};

/// One for each scene, so that no two scenes share a control or a path.
const TOPICS: [&str; 3] = ["people", "orders", "notes"];

#[derive(Clone, Copy, Debug)]
pub enum Entry {
    Field,
    Search,
    BySelector,
    InAFrame,
    /// WebBrain names a select after its option, and an editor after its text.
    Select,
    Editor,
}

#[derive(Clone, Copy, Debug)]
pub enum Echo {
    Heading,
    Status,
    LinkName,
    LinkAddress,
    ClickedText,
    RowCell,
    ButtonName,
    NeighbourName,
    SectionHeading,
    FieldLabel,
    CheckboxId,
    Redirect,
    OpenedPath,
    OpenedQuery,
    FramePath,
    AwaitedText,
}

/// Something else that the run does after the scene.
#[derive(Clone, Copy, Debug)]
pub enum Aside {
    Read,
    RefusedClick,
    Scroll,
    Escape,
}

#[derive(Clone, Debug)]
pub struct Scene {
    entry: Entry,
    echo: Echo,
    in_text: InText,
    in_address: InAddress,
    aside: Aside,
    value: Typed,
}

#[derive(Clone, Debug)]
pub struct Recording {
    scenes: Vec<Scene>,
    title_has_value: bool,
}

pub fn recordings() -> impl Strategy<Value = Recording> {
    use {Aside::*, Echo::*, Entry::*};
    let entries = select(&[Field, Search, BySelector, InAFrame, Select, Editor][..]);
    let on_the_page = [Heading, Status, LinkName, ClickedText, RowCell, ButtonName, NeighbourName, SectionHeading];
    let elsewhere = [FieldLabel, CheckboxId, LinkAddress, Redirect, OpenedPath, OpenedQuery, FramePath, AwaitedText];
    let echoes = select([on_the_page, elsewhere].concat());
    let asides = select(&[Read, RefusedClick, Scroll, Escape][..]);
    let scene =
        (entries, echoes, values::text_spellings(), values::address_spellings(), asides, values::typed()).prop_map(
            |(entry, echo, in_text, in_address, aside, value)| Scene { entry, echo, in_text, in_address, aside, value },
        );
    (prop::collection::vec(scene, 1..=3), any::<bool>())
        .prop_map(|(scenes, title_has_value)| Recording { scenes, title_has_value })
}

impl Recording {
    pub fn values(&self) -> impl Iterator<Item = &Typed> {
        self.scenes.iter().map(|scene| &scene.value)
    }

    /// The trace, and the tool of each call in it that changed the page.
    pub fn trace(&self) -> (Value, Vec<&'static str>) {
        let mut recorder = Recorder::new();
        for (scene, topic) in self.scenes.iter().zip(TOPICS) {
            scene.enter(&mut recorder, topic);
            scene.echo(&mut recorder, topic);
            scene.step_aside(&mut recorder);
        }
        let first = &self.scenes[0];
        let page = if self.title_has_value { first.value.in_text(first.in_text) } else { "Home".into() };
        let request: Vec<&str> = self.values().map(|value| value.0.as_str()).collect();
        (recorder.finish(&format!("{page} | Site"), &request.join(" and ")), recorder.acting_calls)
    }
}

impl Scene {
    /// Enters the value, and goes on to a page of results.
    fn enter(&self, recorder: &mut Recorder, topic: &str) {
        let (value, label) = (&self.value.0, format!("About {topic}"));
        let form = |mut controls: Vec<_>| {
            controls.splice(..0, [line(0, "form", ""), line(1, "button", &format!("Send {topic}"))]);
            controls
        };
        let field = |tag, kind| json!({"verified": true, "fieldMeta": {"tag": tag, "type": kind, "name": topic, "labelText": label}});
        let results = format!("/{topic}?q={}&session={QUERY_VALUE}", self.value.in_address(InAddress::FormEncoded));
        let refs = match self.entry {
            Entry::Select => recorder.read(&form(vec![
                line(1, "combobox", "None"),
                line(2, "option", "None"),
                line(2, "option", value),
            ])),
            _ => recorder.read(&form(vec![line(1, "textbox", &label)])),
        };
        let typing = json!({"ref_id": refs[2], "text": value});
        match self.entry {
            Entry::Field => recorder.act("set_field", typing, field("input", "text")),
            Entry::Search => {
                let args = json!({"ref_id": refs[2], "text": value, "submit": true});
                return recorder.act_and_reach("set_field", args, field("input", "search"), &results);
            }
            Entry::BySelector => {
                recorder.act(
                    "type_text",
                    json!({"selector": format!("{SELECTOR} input"), "text": value}),
                    json!({"tag": "INPUT"}),
                );
            }
            Entry::InAFrame => {
                let frame = json!({"frame": {"url": format!("{ORIGIN}/widget?key={QUERY_VALUE}"), "value": value}});
                recorder.act("iframe_type", json!({"selector": format!("{SELECTOR} textarea"), "text": value}), frame);
            }
            Entry::Select | Entry::Editor => {
                let (role, tag) =
                    if matches!(self.entry, Entry::Select) { ("combobox", "select") } else { ("textbox", "div") };
                recorder.act("type_ax", typing, field(tag, tag));
                recorder.read(&form(vec![line(1, role, value)]));
                recorder.act("click_ax", json!({"ref_id": refs[2]}), json!({"tag": tag, "name": cut(value, 160)}));
            }
        }
        recorder.act_and_reach("click_ax", json!({"ref_id": refs[1]}), json!({"tag": "button"}), &results);
    }

    fn echo(&self, recorder: &mut Recorder, topic: &str) {
        let (text, segment) = (self.value.in_text(self.in_text), self.value.in_address(self.in_address));
        let record = format!("/{topic}/{segment}?from={QUERY_VALUE}#{FRAGMENT}");
        let link = |name: &str| line(0, "link", name).with(&format!("href=\"{record}\""));
        let button = |name: &str| line(1, "button", name);
        let click = |reference: &String| json!({"ref_id": reference});
        match self.echo {
            Echo::Heading | Echo::Status => {
                let refs = recorder.read(&[line(0, "main", ""), button("Proceed")]);
                recorder.act("click_ax", click(&refs[1]), json!({"tag": "button"}));
                let role = if matches!(self.echo, Echo::Heading) { "heading" } else { "status" };
                recorder.read(&[line(0, "main", ""), button("Proceed"), line(1, role, &format!("Thanks, {text}!"))]);
            }
            Echo::LinkName | Echo::LinkAddress => {
                let name = if matches!(self.echo, Echo::LinkName) { format!("{text} (new)") } else { "Details".into() };
                let refs = recorder.read(&[link(&name)]);
                let result = json!({"tag": "a", "name": cut(&name, 160), "href": record});
                recorder.act_and_reach("click_ax", click(&refs[0]), result, &record);
                recorder.read(&[line(0, "heading", &text)]);
            }
            Echo::ClickedText => {
                recorder.read(&[link(&text)]);
                recorder.act_and_reach("click", json!({"text": text}), json!({"tag": "A"}), &record);
            }
            Echo::RowCell => {
                let cells = |name: &str, state| {
                    [line(1, "row", ""), line(2, "cell", name), line(2, "cell", state), line(2, "button", "Edit")]
                };
                let mut table = vec![line(0, "table", "")];
                table.extend(cells("Somebody Else", "Away").into_iter().chain(cells(&text, "Active")));
                let refs = recorder.read(&table);
                let result = json!({"tag": "button", "targetContext": {"text": format!("{text} Active Edit")}});
                recorder.act("click_ax", click(&refs[8]), result);
            }
            Echo::ButtonName | Echo::NeighbourName => {
                let refs = recorder.read(&[line(0, "main", ""), button(&format!("Remove {text}")), button("Proceed")]);
                let clicked = if matches!(self.echo, Echo::ButtonName) { &refs[1] } else { &refs[2] };
                recorder.act("click_ax", click(clicked), json!({"tag": "button"}));
            }
            Echo::SectionHeading => {
                let headings =
                    [line(1, "heading", "Others"), button("More"), line(1, "heading", &text), button("More")];
                let refs = recorder.read(&headings);
                recorder.act("click_ax", click(&refs[3]), json!({"tag": "button"}));
            }
            Echo::FieldLabel => {
                let (label, id) = (format!("Amount for {text}"), format!("amount-{}", self.value.slug()));
                let refs = recorder.read(&[line(0, "textbox", &label)]);
                let meta = json!({"tag": "input", "type": "text", "id": id, "name": id, "labelText": label, "placeholder": text});
                recorder.act("set_field", json!({"ref_id": refs[0], "text": "12"}), json!({"fieldMeta": meta}));
            }
            Echo::CheckboxId => {
                let refs = recorder.read(&[line(0, "checkbox", "Include").with("type=\"checkbox\" checked=false")]);
                let result =
                    json!({"checkedAfter": true, "checkboxIdentity": format!("id:pick_{}", self.value.slug())});
                recorder.act("set_checked", json!({"ref_id": refs[0], "checked": true}), result);
            }
            Echo::Redirect => {
                let refs = recorder.read(&[button("Proceed")]);
                recorder.act_and_reach("click_ax", click(&refs[0]), json!({"tag": "button"}), &record);
            }
            Echo::OpenedPath => recorder.navigate(&record),
            Echo::OpenedQuery => {
                let key = if matches!(self.in_address, InAddress::Slug) { &segment } else { "name" };
                recorder.navigate(&format!("/{topic}/all?{key}={segment}#{segment}"));
            }
            Echo::FramePath => {
                let frame = json!({"frame": {"url": format!("{ORIGIN}{record}"), "tag": "BUTTON", "text": "Proceed"}});
                recorder.act("iframe_click", json!({"selector": format!("{SELECTOR} button")}), frame);
            }
            Echo::AwaitedText => recorder.act("wait_for_element", json!({"text": text}), json!({"found": true})),
        }
    }

    fn step_aside(&self, recorder: &mut Recorder) {
        match self.aside {
            Aside::Read => recorder.call("extract_data", json!({"type": "headings"}), json!([{"text": self.value.0}])),
            Aside::RefusedClick => {
                let result = json!({"success": false, "dispatched": false, "error": format!("no {}", self.value.0)});
                recorder.call("click", json!({"text": self.value.0}), result);
            }
            Aside::Scroll => recorder.act("scroll", json!({"direction": "down"}), json!({"moved": true})),
            Aside::Escape => recorder.act("press_keys", json!({"key": "Escape"}), json!({})),
        }
    }
}

fn cut(text: &str, length: usize) -> String {
    text.chars().take(length).collect()
}
