//! What the agent does by itself once the engine has permitted it: requests, scripts and style sheets.

use reqwest::Method;
use serde_json::json;
use wbc_engine::Sight;
use wbc_engine::help::{Advice, Errand, Permit};

use super::Agent;
use super::calls::{Next, part_of};
use crate::addresses;
use crate::fetch::{FetchError, Request};
use crate::settings::LOCAL_NETWORK;

/// Takes the text of a sheet to add, or `null` to remove those that were added.
const RESTYLE: &str = "((css) => {
  const sheet = Object.assign(new CSSStyleSheet(), { isFromWbc: true });
  sheet.replaceSync(css ?? '');
  const sheets = document.adoptedStyleSheets;
  document.adoptedStyleSheets = css === null ? sheets.filter((each) => !each.isFromWbc) : [...sheets, sheet];
  return 'Done.';
})";

pub(super) enum Pending {
    Fetch(Request),
    /// It is yet to be put to the engine.
    Redirected(Request),
    Script(String),
}

impl Agent<'_> {
    pub(super) fn fetch(
        &mut self,
        url: &str,
        method: Option<String>,
        body: Option<String>,
        content_type: Option<String>,
    ) -> Next {
        let wanted = method.unwrap_or_else(|| "GET".to_owned()).to_uppercase();
        let method = [Method::GET, Method::HEAD, Method::POST, Method::PUT, Method::PATCH, Method::DELETE]
            .into_iter()
            .find(|known| *known == *wanted);
        let (Some(method), Ok(url)) = (method, url.parse()) else {
            return Next::Refusal("It needs a whole address, and GET, HEAD, POST, PUT, PATCH or DELETE.".into());
        };
        match addresses::check(&url, &[], self.allows_local_network()) {
            Ok(()) => Next::Advise(self.ask_to_fetch(Request {
                body: body.filter(|_| !method.is_safe()),
                method,
                url,
                content_type,
                redirects: 0,
            })),
            Err(barred) => Next::Refusal(format!("Refused: {barred}.")),
        }
    }

    pub(super) fn ask_to_fetch(&mut self, request: Request) -> Advice {
        let errand = Errand::Request {
            method: request.method.to_string(),
            url: request.url.clone(),
            body: request.body.clone().unwrap_or_default(),
        };
        self.errand = Some(Pending::Fetch(request));
        Advice::Errand(errand)
    }

    pub(super) fn ask_to_run(&mut self, code: String) -> Next {
        self.errand = Some(Pending::Script(code.clone()));
        Next::Advise(Advice::Errand(Errand::Script(code)))
    }

    pub(super) fn ask_to_restyle(&mut self, css: Option<String>) -> Next {
        self.errand = Some(Pending::Script(format!("{RESTYLE}({})", json!(css))));
        Next::Advise(Advice::Errand(Errand::Restyling))
    }

    /// An error names what was sent and got no answer.
    pub(super) async fn do_errand(&mut self, permit: &Permit, sight: &mut Sight<'_>) -> Result<(), String> {
        let text = match self.errand.take() {
            Some(Pending::Script(code)) => {
                self.has_acted = true;
                sight.evaluate(permit, &code).await.ok().flatten().ok_or("the script")?
            }
            Some(Pending::Fetch(request)) => {
                let cookies = sight.cookies(permit).await.unwrap_or_default();
                let response = match request.send(&cookies, self.allows_local_network()).await {
                    Ok(response) => response,
                    Err(FetchError::Unanswered) if !request.method.is_safe() => {
                        return Err(format!("the {} request", request.method));
                    }
                    Err(error) => {
                        self.current
                            .take()
                            .into_iter()
                            .for_each(|call| self.refuse(call, format!("Not fetched: {error}.")));
                        return Ok(());
                    }
                };
                self.has_acted |= !request.method.is_safe();
                let is_open = |next: &Request| addresses::check(&next.url, &[], self.allows_local_network()).is_ok();
                if let Some(next) = request.redirected(&response).filter(is_open) {
                    self.errand = Some(Pending::Redirected(next));
                    return Ok(());
                }
                let as_text = if response.is_markup {
                    sight.read("textOfMarkup", &json!(response.body), false).await.ok()
                } else {
                    None
                };
                let redirect = response
                    .location
                    .map(|url| format!(", with a redirect to {url} that was not followed"))
                    .unwrap_or_default();
                format!(
                    "HTTP status {}{}\n{}",
                    response.status,
                    sight.mask(&redirect),
                    as_text.unwrap_or_else(|| sight.mask(&response.body))
                )
            }
            _ => return Ok(()),
        };
        if let Some(call) = self.current.take() {
            let text = part_of(&text, &call);
            self.trace.add_call(&call, json!({"success": true, "text": text}));
            self.answer_call(call, text);
        }
        Ok(())
    }

    fn allows_local_network(&self) -> bool {
        self.home.settings().is_ok_and(|settings| settings.is_on(LOCAL_NETWORK))
    }
}
