//! Any bytes are refused with a message, or read to a workflow that normalising again does not change.

#![no_main]

use wbc_compiler::Workflow;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    match Workflow::read(file) {
        Err(error) => assert!(!error.to_string().is_empty()),
        Ok(workflow) => {
            let written = workflow.to_json();
            let again = Workflow::read(written.as_bytes()).expect("what was written can be read");
            assert_eq!(again, workflow);
            assert_eq!(again.to_json(), written);
            let origins = workflow.origins();
            assert!(
                workflow.start.url().is_none_or(|url| origins.iter().any(|ours| ours.url().origin() == url.origin()))
            );
        }
    }
});
