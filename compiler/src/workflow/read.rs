//! Strict reading and normalising. What WebBrain would silently drop from a step refuses the file here.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::*;
use crate::json::{self, Loose, ReadError};
use crate::text;

impl Workflow {
    /// Reads a workflow file. An error names the JSON path of the fault.
    pub fn read(bytes: &[u8]) -> Result<Self, ReadError> {
        let text = json::decode(bytes, MAX_BYTES)?;
        let file: Value = json::parse(&json::without_lone_surrogates(&text))?;
        if file.text("schema") == Some(crate::trace::SCHEMA) {
            return Err(ReadError::at("$.schema", "this is a trace, not a workflow; run `wbc compile` on it first"));
        }
        // Serde loses the path inside flattened fields, so those are checked by themselves first.
        if file.is_object() {
            json::typed::<Schema>(&file["schema"], "$.schema")?;
        }
        if file["start"].is_object() {
            json::typed::<Scope>(&file["start"], "$.start")?;
        }
        for (index, step) in file.items("steps").iter().enumerate().filter(|(_, step)| step.is_object()) {
            if !step["args"].is_object() {
                return Err(ReadError::at(format!("$.steps[{index}].args"), "expected an object; write {} for none"));
            }
            json::typed::<Action>(&json!({"tool": step["tool"], "args": step["args"]}), &format!("$.steps[{index}]"))?;
        }
        json::typed::<Self>(&file, "$")?.normalized()
    }

    /// Applies the format's limits and rules. Doing it twice changes nothing.
    pub fn normalized(mut self) -> Result<Self, ReadError> {
        self.id = text::id(&self.id);
        self.name = text::workflow_name(&self.name);
        self.source.run_id = text::id(&self.source.run_id);
        self.source.webbrain_version = text::clean(&self.source.webbrain_version, 40);
        self.stats.compiled_step_count = self.steps.len();
        require(!self.name.is_empty(), "$.name", "must not be empty")?;
        require((1..=MAX_STEPS).contains(&self.steps.len()), "$.steps", "must hold 1 to 100 steps")?;
        require(self.parameters.len() <= MAX_PARAMETERS, "$.parameters", "must hold at most 50 parameters")?;
        normalize_scope(&mut self.start.scope, "$.start")?;

        let mut ids = HashSet::new();
        for (index, parameter) in self.parameters.iter_mut().enumerate() {
            let path = format!("$.parameters[{index}].id");
            parameter.id = text::parameter_id(&parameter.id);
            require(!parameter.id.is_empty(), &path, "needs at least one of a-z, 0-9, _ and -")?;
            require(ids.insert(parameter.id.clone()), &path, "another parameter has this id")?;
            parameter.label = text::clean(&parameter.label, 120);
            if parameter.label.is_empty() {
                parameter.label.clone_from(&parameter.id);
            }
        }
        for index in 0..self.steps.len() {
            let path = format!("$.steps[{index}]");
            normalize_step(&mut self.steps[index], index, &path)?;
            self.check_references(index, &path)?;
            if let (Schema::Portable, Some(extension)) = (self.schema, self.steps[index].extension()) {
                let path = if extension == Extension::WeakTarget { format!("{path}.target") } else { path };
                let problem = format!("the step {extension}, which needs the schema webbrain-workflow/1+wbc");
                return Err(ReadError::at(path, problem));
            }
        }
        self.mark_sensitive();
        Ok(self)
    }

    /// Every marker must name a declared parameter, and every reference an earlier step.
    fn check_references(&self, index: usize, path: &str) -> Result<(), ReadError> {
        let (step, earlier) = (&self.steps[index], &self.steps[..index]);
        let is_known = |id: &str| {
            self.parameters.iter().any(|parameter| parameter.id == id)
                || earlier.iter().any(|step| step.action.output() == Some(id))
        };
        for (place, marker) in step.markers() {
            require(
                is_known(&marker.id),
                &format!("{path}.{place}"),
                &format!("no parameter has the id \"{}\"", marker.id),
            )?;
        }
        let refers_back = |id: &str, place: &str| {
            let known = earlier.iter().filter(|step| step.id == id).count() == 1;
            require(known, &format!("{path}.{place}"), &format!("exactly one earlier step must have the id \"{id}\""))
        };
        if let Some(marker) = step.action.typed() {
            require(marker.spelling.is_none(), &format!("{path}.args.text.as"), "only an address can respell a value")?;
        }
        match &step.action {
            Action::UploadFile { file: FileSource::Download { step } } => refers_back(step, "args.file")?,
            Action::ReadText { output } | Action::ReadTable { output } => {
                require(
                    !output.is_empty() && !is_known(output),
                    &format!("{path}.args.output"),
                    "needs an id that no parameter or output has",
                )?;
            }
            _ => {}
        }
        step.targets().flat_map(|target| &target.form_of).try_for_each(|id| refers_back(id, "target.formOf"))
    }
}

fn require(holds: bool, path: &str, problem: &str) -> Result<(), ReadError> {
    if holds { Ok(()) } else { Err(ReadError::at(path, problem)) }
}

fn normalize_scope(scope: &mut Scope, path: &str) -> Result<(), ReadError> {
    scope.path_family = text::clean(&scope.path_family, 500);
    if scope.path_family.is_empty() {
        scope.path_family.push('/');
    }
    require(scope.path_family.starts_with('/'), &format!("{path}.pathFamily"), "must start with /")
}

fn normalize_step(step: &mut Step, index: usize, path: &str) -> Result<(), ReadError> {
    step.id = text::id(&step.id);
    if step.id.is_empty() {
        step.id = format!("step_{}", index + 1);
    }
    let empty = || ReadError::at(format!("{path}.args.text"), "must not be empty or a ref");
    match &mut step.action {
        Action::Click { text } => *text = text::field(text).ok_or_else(empty)?,
        Action::WaitForElement { text, .. } => *text = text.clone().normalized().ok_or_else(empty)?,
        Action::ReadText { output } | Action::ReadTable { output } => *output = text::parameter_id(output),
        Action::Navigate { url } | Action::NewTab { url } | Action::DownloadFile { url } => {
            require(origin_of(url).is_some(), &format!("{path}.args.url"), "must start with http(s)://host/")?;
            url.rewrite_start(|start| {
                let parsed = scope::web_url(start)?;
                Some(scope::safe_url(&parsed) + &parsed[url::Position::AfterPath..])
            });
        }
        _ => {}
    }
    match &mut step.action {
        Action::Scroll { amount: Some(amount), .. } => *amount = amount.round().clamp(1.0, 5000.0),
        Action::WaitForElement { timeout: Some(timeout), .. } => *timeout = timeout.round().clamp(100.0, 30_000.0),
        _ => {}
    }
    for target in step.targets_mut() {
        target.normalize();
        target.frame.iter_mut().try_for_each(|frame| normalize_scope(frame, &format!("{path}.target.frame")))?;
    }
    step.target.take_if(|target| *target == Target::default());
    let problem = format!("the tool {} needs a target", step.action.tool());
    require(step.target.is_some() || !step.action.needs_target(), &format!("{path}.target"), &problem)?;
    step.scope.iter_mut().try_for_each(|scope| normalize_scope(scope, &format!("{path}.scope")))?;
    step.expected.page.iter_mut().try_for_each(|page| normalize_scope(page, &format!("{path}.expected.page")))?;
    step.expected.value = (step.expected.kind == ExpectedKind::Checked).then(|| step.expected.value == Some(true));
    Ok(())
}
