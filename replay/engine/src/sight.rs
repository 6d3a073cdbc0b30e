//! What a helper may see of the tab. The run's values are masked in all of it.

use serde_json::Value;
use wbc_browser::{BrowserError, Cookie, Driver};
use wbc_machine::Values;
use wbc_machine::help::Permit;

use crate::masking;

pub struct Sight<'a> {
    driver: &'a mut Driver,
    hidden: Values,
}

impl<'a> Sight<'a> {
    pub(crate) fn new(driver: &'a mut Driver, hidden: Values) -> Self {
        Self { driver, hidden }
    }

    pub fn mask(&self, text: &str) -> String {
        self.hidden.mask(text)
    }

    /// A PNG with fields and values painted over.
    pub async fn screenshot(&mut self) -> Option<Vec<u8>> {
        masking::masked(&self.driver.screenshot().await.ok()??, &self.hidden)
    }

    /// What a reader of `page/inspect.js` gives for the top document and, with `in_frames`, for each frame.
    pub async fn read(&mut self, reader: &str, argument: &Value, in_frames: bool) -> Result<String, BrowserError> {
        let mut texts = self.driver.inspect(reader, argument, in_frames).await?;
        texts.retain(|text| !text.is_empty());
        Ok(self.mask(&texts.join("\n\n")))
    }

    pub fn console(&self) -> Vec<String> {
        self.driver.console().map(|line| self.mask(line)).collect()
    }

    pub fn requests(&self) -> Vec<String> {
        self.driver.requests().map(|line| self.mask(line)).collect()
    }

    /// `None` if it has not ended in time.
    pub async fn evaluate(&mut self, _: &Permit, code: &str) -> Result<Option<String>, BrowserError> {
        Ok(self.driver.evaluate(code).await?.map(|result| self.mask(&result)))
    }

    /// Those that go to the tab's own host. A request that gets only these reaches no other site's session.
    pub async fn cookies(&self, _: &Permit) -> Result<Vec<Cookie>, BrowserError> {
        let address = self.driver.address().and_then(wbc_compiler::scope::web_url);
        let host = address.as_ref().and_then(|url| url.host_str()).unwrap_or_default();
        Ok(self.driver.cookies().await?.into_iter().filter(|cookie| cookie.goes_to(host)).collect())
    }
}
