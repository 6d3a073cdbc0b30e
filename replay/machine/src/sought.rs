//! A step's target with this run's values filled in.

use url::Url;
use wbc_compiler::scope::{Scope, web_url};
use wbc_compiler::workflow::{Action, Match, Target, Template};

use crate::Values;
use crate::facts::{Handle, Kind, Search};
use crate::names::Wanted;

/// Roles that pages swap for one another when they restyle a control.
pub(crate) const COMMAND_ROLES: &[&str] = &["button", "link", "menuitem", "tab"];

pub(crate) struct Sought {
    pub target: Target,
    pub kind: Kind,
    /// Every recorded name. Each may have come from any of the page's name sources.
    pub names: Vec<Wanted>,
    pub row: Option<Wanted>,
    pub section: Option<Wanted>,
    pub dialog: Option<Wanted>,
    pub href_words: Option<Wanted>,
    /// The form that the step's fields were typed into.
    pub form: Option<Handle>,
}

impl Sought {
    pub fn new(target: &Target, action: &Action, values: &Values) -> Self {
        let wanted = |template: &Template| Wanted::new(&values.text(template), template.as_literal().is_none());
        let data = |template: &Template| Wanted::new(&values.text(template), true);
        // A select's name is the option that it showed, which counts only when nothing better is known.
        let name = target
            .name
            .as_ref()
            .filter(|_| !target.is_select() || (target.label.is_none() && target.aria_label.is_none()));
        // Where the whole text is known, a name that is only a part of it would also match a longer label.
        let is_part = |name: &&Template| {
            name.as_literal()
                .zip(target.text.as_deref())
                .is_some_and(|(name, text)| text != name && text.contains(name) && target.aria_label.is_none())
        };
        let name = name.filter(|name| !is_part(name));
        let others = [&target.label, &target.aria_label, &target.placeholder, &target.text, &target.title];
        let others =
            others.into_iter().flatten().filter(|other| Some(other.as_str()) != name.and_then(Template::as_literal));
        Self {
            kind: kind_of(target, action),
            names: name.map(wanted).into_iter().chain(others.map(|other| Wanted::new(other, false))).collect(),
            row: target.row.as_ref().map(|row| data(&row.text)),
            section: target.section.as_ref().map(wanted),
            dialog: target.dialog.as_ref().map(wanted),
            href_words: target.href_contains.as_ref().map(data),
            form: None,
            target: target.clone(),
        }
    }

    pub fn is_named_by_value(&self) -> bool {
        self.names.iter().any(|name| name.is_value)
    }

    pub fn accepts_containing(&self) -> bool {
        self.target.name_match == Match::Contains
    }

    /// The recorded link's address, and its family.
    pub fn link(&self, page: &Url) -> Option<(Url, Scope)> {
        let url = web_url(page.join(self.target.href.as_ref()?).ok()?.as_str())?;
        Some((url.clone(), Scope::of(&url)?))
    }

    pub fn search(&self) -> Search {
        let target = &self.target;
        let known_by_attribute = self.names.is_empty() && (target.id.is_some() || target.field_name.is_some());
        Search {
            kind: self.kind,
            names: match known_by_attribute {
                true => vec![Vec::new()],
                false => self.names.iter().map(Wanted::needles).collect(),
            },
            id: target.id.clone(),
            field_name: target.field_name.clone(),
            row: self.row.as_ref().map(Wanted::needles),
            section: self.section.is_some() || target.under.is_some(),
            plain_text: matches!(self.kind, Kind::Press | Kind::Any)
                && !self.names.is_empty()
                && !target.has_role(COMMAND_ROLES),
            tag: target.tag.clone(),
            focused: target.focused,
            selectors: target.selectors.clone(),
            ..Search::default()
        }
    }

    /// Everything of the same kind, to show a person what the page has instead.
    pub fn survey(&self) -> Search {
        Search { names: Vec::new(), plain_text: false, ..self.search() }
    }
}

fn kind_of(target: &Target, action: &Action) -> Kind {
    const FIELDS: &[&str] = &["textbox", "searchbox", "spinbutton"];
    match action {
        _ if action.typed().is_some() => Kind::Field,
        Action::UploadFile { .. } => Kind::File,
        Action::ReadText { .. } => Kind::Text,
        Action::ReadTable { .. } => Kind::Table,
        Action::SetChecked { .. } => Kind::Toggle,
        _ if target.has_role(&["checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"]) => Kind::Toggle,
        _ if target.has_role(FIELDS) || target.is_select() => Kind::Field,
        _ if target.input_type.as_deref() == Some("file") => Kind::File,
        _ if target.role.is_none() || target.has_role(&["combobox"]) => Kind::Any,
        _ => Kind::Press,
    }
}
