//! `wbc compile`.

use std::path::Path;
use std::process::ExitCode;

use secrecy::ExposeSecret;
use serde_json::{Map, Value};
use wbc_compiler::workflow::Parameter;
use wbc_compiler::{CompileError, Compiled, Options, text, trace};
use wbc_engine::words::count;

use crate::args::CompileArgs;
use crate::failure::Failure;
use crate::files::{self, Readers, Staged};
use crate::listing::shell_word;
use crate::terminal::say;
use crate::{inspect, live, params, workflows};

pub fn run(args: CompileArgs) -> Result<ExitCode, Failure> {
    if args.name.as_deref().is_some_and(|name| text::workflow_name(name).is_empty()) {
        return Err(Failure::usage("--name must not be empty"));
    }
    let lift = args.lift.iter().map(|lift| params::pair("--lift", lift)).collect::<Result<_, _>>()?;
    let golden = args.check.as_deref().map(workflows::read_file).transpose()?;
    let options = Options {
        name: args.name.clone().or_else(|| golden.as_ref().map(|golden| golden.workflow.name.clone())),
        run: args.run.clone(),
        lift,
        drop: args.drop.clone(),
        portable: args.portable,
    };
    let recording = files::read(&args.trace, trace::MAX_BYTES)?;
    let compiled = match args.live {
        true => live::compile(&recording, options, &args)?,
        false => wbc_compiler::compile(&recording, &options).map_err(|error| refusal(&args.trace, &error))?,
    };
    if let Some(golden) = golden {
        return inspect::compare((&golden.label, &golden.workflow), (&args.trace, &compiled.workflow));
    }

    let json = compiled.workflow.to_json();
    let path =
        args.output.map_or_else(|| files::default_path(text::file_name(&compiled.workflow.name).into(), &json), Ok)?;
    files::keep_apart(&path, &args.trace)?;
    let mut outputs = vec![Staged::new(&path, json, Readers::Anyone)?];
    if let Some(values_path) = &args.values_out {
        [&args.trace, &path].into_iter().try_for_each(|other| files::keep_apart(values_path, other))?;
        outputs.push(Staged::new(values_path, recorded_values(&compiled), Readers::OwnerOnly)?);
    }
    outputs.into_iter().try_for_each(Staged::commit)?;
    summarize(&compiled, &path);
    Ok(ExitCode::SUCCESS)
}

pub fn refusal(path: &Path, error: &CompileError) -> Failure {
    Failure::in_file(path, error).hint(error.hint())
}

fn recorded_values(compiled: &Compiled) -> String {
    let values =
        compiled.values.iter().map(|(id, value)| (id.clone(), value.as_ref().map(ExposeSecret::expose_secret).into()));
    format!("{:#}\n", Value::Object(values.collect::<Map<_, _>>()))
}

fn summarize(compiled: &Compiled, path: &Path) {
    let workflow = &compiled.workflow;
    compiled.notes.iter().for_each(|note| say(format_args!("note: {note}")));
    let extensions: Vec<String> =
        workflow.steps.iter().filter_map(|step| Some(format!("\n  {} {}", step.id, step.extension()?))).collect();
    if !extensions.is_empty() {
        say(format_args!(
            "note: the schema is webbrain-workflow/1+wbc, which WebBrain does not import:{}",
            extensions.concat()
        ));
    }
    let size = format!("{}, {}", count(workflow.steps.len(), "step"), count(workflow.parameters.len(), "parameter"));
    if files::is_standard_stream(path) {
        return say(format_args!("Compiled {size}"));
    }
    say(format_args!("Wrote {}: {size}", path.display()));
    let flag = |parameter: &Parameter| match parameter.sensitive {
        true => format!(" --param-from {}=env:...", parameter.id),
        false => format!(" --param {}=...", parameter.id),
    };
    let flags: String = workflow.parameters.iter().filter(|parameter| parameter.required).map(flag).collect();
    let start = if workflow.start.url().is_none() { " --start-url ..." } else { "" };
    say(format_args!("Replay it with: wbc replay {}{start}{flags}", shell_word(&path.to_string_lossy())));
}
