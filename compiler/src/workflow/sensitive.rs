//! Which parameters are secrets.

use super::{Parameter, Step, Target, Workflow};
use crate::words;

/// Found anywhere, once spaces and punctuation are gone. The first ten are WebBrain's.
const FRAGMENTS: &[&str] = &[
    "password",
    "passcode",
    "secret",
    "token",
    "otp",
    "2fa",
    "mfa",
    "apikey",
    "onetime",
    "recoverycode",
    "passphrase",
    "passwd",
    "securitycode",
    "verificationcode",
    "authcode",
    "authenticationcode",
    "accesscode",
    "backupcode",
    "smscode",
    "privatekey",
    "accesskey",
    "passwort",
    "kennwort",
    "motdepasse",
    "contrasena",
    "wachtwoord",
    "пароль",
    "密码",
    "密碼",
    "验证码",
    "暗証",
];

/// Too short to look for inside other words: "pin" is in "shipping".
const WORDS: &[&str] = &["pin", "pwd", "pass", "cvc", "cvv", "csc", "cvn", "senha"];

const AUTOCOMPLETE: &[&str] = &["cc-csc", "one-time-code", "current-password", "new-password"];

/// The same three for secrets that are data, and not a way to sign in.
const DATA_FRAGMENTS: &[&str] = &["cardnum", "creditcard", "debitcard", "cardexp", "socialsecurity"];
const DATA_WORDS: &[&str] = &["ccnum", "ssn", "iban"];
const DATA_AUTOCOMPLETE: &[&str] = &["cc-number", "cc-exp"];

/// Stricter than [`names_a_secret`], for which "Secretary" is one.
fn names_a_credential(text: &str) -> bool {
    let mut so_far = String::new();
    words::of_identifier(text).iter().any(|word| {
        so_far += word;
        WORDS.contains(&word.as_str()) || FRAGMENTS.iter().any(|fragment| so_far.ends_with(fragment))
    })
}

fn names_a_secret(text: &str) -> bool {
    let words = words::of_identifier(text);
    let joined = words.concat();
    // A fragment of three letters must not be made of the ends of two words, as in "pilot phone".
    let has = |fragment: &&str| match fragment.len() {
        ..=3 => text.to_lowercase().contains(fragment),
        _ => joined.contains(fragment),
    };
    FRAGMENTS.iter().chain(DATA_FRAGMENTS).any(has)
        || WORDS.iter().chain(DATA_WORDS).any(|secret| words.iter().any(|word| word == secret))
}

impl Target {
    /// Whether the field takes a password, a card's details, a one-time code, a PIN or a token.
    pub fn is_sensitive(&self) -> bool {
        self.names().any(names_a_secret) || self.completes(AUTOCOMPLETE) || self.completes(DATA_AUTOCOMPLETE)
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        let texts = [&self.id, &self.label, &self.field_name, &self.aria_label, &self.placeholder, &self.input_type];
        texts.into_iter().flatten().map(String::as_str).chain(self.literal_name())
    }

    fn completes(&self, tokens: &[&str]) -> bool {
        let autocomplete = self.autocomplete.as_deref().unwrap_or_default().to_ascii_lowercase();
        tokens.iter().any(|token| autocomplete.contains(token))
    }
}

fn fields_of<'a>(parameter: &'a str, steps: &'a [Step]) -> impl Iterator<Item = &'a Target> {
    let types_it = move |step: &&Step| step.action.typed().is_some_and(|marker| marker.id == parameter);
    steps.iter().filter(types_it).filter_map(|step| step.target.as_ref())
}

impl Workflow {
    /// Turns `sensitive` on wherever a parameter's own names or its field call for it; never off.
    pub(super) fn mark_sensitive(&mut self) {
        for Parameter { id, label, sensitive, .. } in &mut self.parameters {
            *sensitive |=
                names_a_secret(id) || names_a_secret(label) || fields_of(id, &self.steps).any(Target::is_sensitive);
        }
    }

    /// Whether it only opens the way, as a password does, and so says nothing of which job a run does.
    pub fn is_credential(&self, Parameter { id, label, sensitive, .. }: &Parameter) -> bool {
        let takes_one = |field: &Target| field.names().any(names_a_credential) || field.completes(AUTOCOMPLETE);
        *sensitive && (names_a_credential(id) || names_a_credential(label) || fields_of(id, &self.steps).any(takes_one))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_told_from_lookalikes() {
        for secret in ["PIN", "cardNumber", "user[api_key]", "One-time code", "cvv2", "Contraseña", "暗証番号", "2FA"]
        {
            assert!(names_a_secret(secret), "{secret}");
        }
        for plain in ["Shipping", "Passenger", "Pilot phone", "Coupon code", "Name on card"] {
            assert!(!names_a_secret(plain), "{plain}");
        }
    }

    #[test]
    fn credentials_are_told_from_secret_data() {
        assert!(["PIN", "user[api_key]", "One-time code", "newpassword", "2FA"].into_iter().all(names_a_credential));
        for data in ["IBAN", "cardNumber", "Secretary", "Carbon footprint"] {
            assert!(names_a_secret(data) && !names_a_credential(data), "{data}");
        }
    }
}
