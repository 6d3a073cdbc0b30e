//! What became of one run or one row.

use serde_json::{Value, json};
use wbc_engine::{RunResult, Standing, Status};

use crate::failure::{exit_code, exit_code_when};

pub struct Account {
    /// Its number in a batch's file.
    pub row: Option<u64>,
    fate: Fate,
}

enum Fate {
    Ran(Box<RunResult>),
    /// It was not started: it is done, needs a person, or the batch ended first.
    Left {
        run: Option<i64>,
        standing: Standing,
    },
}

impl Account {
    pub fn of_run(row: Option<u64>, result: RunResult) -> Self {
        Self { row, fate: Fate::Ran(Box::new(result)) }
    }

    pub fn left_alone(row: Option<u64>, run: Option<i64>, standing: Standing) -> Self {
        Self { row, fate: Fate::Left { run, standing } }
    }

    pub fn result(&self) -> Option<&RunResult> {
        if let Fate::Ran(result) = &self.fate { Some(result) } else { None }
    }

    pub fn run(&self) -> Option<i64> {
        match &self.fate {
            Fate::Ran(result) => Some(result.run),
            Fate::Left { run, .. } => *run,
        }
    }

    /// `None` if the journal failed.
    pub fn standing(&self) -> Option<Standing> {
        match &self.fate {
            Fate::Ran(result) => result.standing,
            Fate::Left { standing, .. } => Some(*standing),
        }
    }

    pub fn exit_code(&self) -> u8 {
        match &self.fate {
            Fate::Ran(result) if matches!(result.standing, Some(Standing::Doubtful(_))) => {
                exit_code(Status::Unconfirmed)
            }
            Fate::Ran(result) => exit_code(result.status),
            Fate::Left { standing, .. } => exit_code_when(*standing),
        }
    }

    /// In a word or two, as a summary counts it.
    pub fn verdict(&self) -> &'static str {
        match (self.result(), self.standing()) {
            (Some(result), _) if result.status == Status::Completed => "completed",
            (Some(result), _) if result.is_dry_run() => "ready",
            (Some(result), None) if result.status != Status::Unconfirmed => "failed",
            (_, Some(Standing::Doubtful(_)) | None) => "doubtful",
            (_, Some(Standing::PartlyDone(_))) => "partly done",
            (Some(_), _) => "failed",
            (None, Some(Standing::Done)) => "done before",
            (None, Some(Standing::Running)) => "running elsewhere",
            (None, Some(Standing::Untouched)) => "not started",
        }
    }

    /// One line, if something went wrong.
    pub fn trouble(&self) -> Option<String> {
        let run = self.run()?;
        match &self.fate {
            Fate::Ran(result) if result.is_dry_run() => None,
            Fate::Ran(result) => {
                let step = result.step.as_ref().map(|step| format!(" at {step}")).unwrap_or_default();
                Some(format!("{}{step}: {} (run {run})", self.verdict(), result.message.as_ref()?))
            }
            Fate::Left { standing, .. } => {
                standing.needs_person().then(|| format!("held back, because run {run} is {standing}"))
            }
        }
    }

    pub fn to_json(&self) -> Value {
        let mut fields = serde_json::Map::from_iter(self.row.map(|row| ("row".to_owned(), json!(row))));
        let own = match &self.fate {
            Fate::Ran(result) => json!(result),
            Fate::Left { run, standing } => {
                let (status, reason) = match standing {
                    Standing::Done => ("skipped", "already_done"),
                    Standing::Untouched => ("not_run", "halted"),
                    held => ("held", held.code()),
                };
                json!({"status": status, "reason": reason, "step": null, "steps": [], "outputs": {}, "run": run})
            }
        };
        fields.extend(if let Value::Object(own) = own { own } else { Default::default() });
        fields.insert("state".to_owned(), json!(self.standing().map(Standing::code)));
        Value::Object(fields)
    }

    pub fn to_json_line(&self) -> String {
        format!("{}\n", self.to_json())
    }
}
