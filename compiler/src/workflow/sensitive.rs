//! Which parameters are secrets.

use super::{Target, Workflow};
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
    "cardnum",
    "creditcard",
    "debitcard",
    "cardexp",
    "securitycode",
    "verificationcode",
    "authcode",
    "authenticationcode",
    "accesscode",
    "backupcode",
    "smscode",
    "privatekey",
    "accesskey",
    "socialsecurity",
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
const WORDS: &[&str] = &["pin", "pwd", "pass", "cvc", "cvv", "csc", "cvn", "ccnum", "ssn", "iban", "senha"];

/// The `autocomplete` tokens of card and credential fields.
const AUTOCOMPLETE: &[&str] = &["cc-number", "cc-csc", "cc-exp", "one-time-code", "current-password", "new-password"];

fn names_a_secret(text: &str) -> bool {
    let words = words::of_identifier(text);
    let joined = words.concat();
    // A fragment of three letters must not be made of the ends of two words, as in "pilot phone".
    let has = |fragment: &&str| match fragment.len() {
        ..=3 => text.to_lowercase().contains(fragment),
        _ => joined.contains(fragment),
    };
    FRAGMENTS.iter().any(has) || words.iter().any(|word| WORDS.contains(&word.as_str()))
}

impl Target {
    /// Whether the field takes a password, a card's details, a one-time code, a PIN or a token.
    pub fn is_sensitive(&self) -> bool {
        let texts = [&self.id, &self.label, &self.field_name, &self.aria_label, &self.placeholder, &self.input_type];
        let autocomplete = self.autocomplete.as_deref().unwrap_or_default().to_ascii_lowercase();
        texts.into_iter().flatten().map(String::as_str).chain(self.literal_name()).any(names_a_secret)
            || AUTOCOMPLETE.iter().any(|token| autocomplete.contains(token))
    }
}

impl Workflow {
    /// Turns `sensitive` on wherever a parameter's own names or its field call for it; never off.
    pub(super) fn mark_sensitive(&mut self) {
        for parameter in &mut self.parameters {
            let mut fields = self
                .steps
                .iter()
                .filter(|step| step.action.typed().is_some_and(|marker| marker.id == parameter.id))
                .filter_map(|step| step.target.as_ref());
            parameter.sensitive |=
                names_a_secret(&parameter.id) || names_a_secret(&parameter.label) || fields.any(Target::is_sensitive);
        }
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
}
