//! Any bytes are refused with a message, or compile to a workflow that reads back the same.

#![no_main]

use wbc_compiler::{Options, Workflow, compile};

libfuzzer_sys::fuzz_target!(|recording: &[u8]| {
    match compile(recording, &Options::default()) {
        Err(error) => assert!(!error.to_string().is_empty()),
        Ok(compiled) => {
            let file = compiled.workflow.to_json();
            assert_eq!(Workflow::read(file.as_bytes()).as_ref(), Ok(&compiled.workflow));
            let again = compile(recording, &Options::default()).expect("it compiled a moment ago");
            assert_eq!(again.workflow.to_json(), file);
        }
    }
});
