//! One-time codes (RFC 6238), made when they are about to be typed.

use secrecy::{ExposeSecret, SecretString};
use totp_rs::{Builder, Secret, Totp};

#[derive(Debug, thiserror::Error)]
#[error("the TOTP secret of {0} is neither base32 text nor an otpauth:// address of a time-based code")]
pub struct BadSecret(String);

/// The source of one parameter's value.
#[derive(Clone)]
pub struct Code {
    pub id: String,
    generator: Totp,
}

impl Code {
    /// Sites show a secret in groups and in either case, and many are shorter than the RFC asks.
    pub fn new(id: &str, secret: &SecretString) -> Result<Self, BadSecret> {
        let text = secret.expose_secret().trim();
        let generator = match text.starts_with("otpauth:") {
            true => Totp::from_url_unchecked(text).ok(),
            false => Secret::try_from_base32(text.replace([' ', '-', '='], "").to_uppercase())
                .ok()
                .map(|secret| Builder::new().with_secret(secret).build_noncompliant()),
        };
        let is_usable =
            |totp: &Totp| totp.step() > 0 && (6..=8).contains(&totp.digits()) && !totp.secret().as_bytes().is_empty();
        Ok(Self { id: id.to_owned(), generator: generator.filter(is_usable).ok_or_else(|| BadSecret(id.to_owned()))? })
    }

    pub fn now(&self) -> String {
        self.generator.generate(crate::unix_ms() / 1000).to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The vector is from appendix B of RFC 6238.
    #[test]
    fn a_secret_may_be_written_as_sites_show_it() {
        let at = |secret: &str| {
            Code::new("c", &secret.into()).map(|code| code.generator.generate(1_111_111_109).to_string())
        };
        assert_eq!(at("GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ").unwrap(), "081804");
        assert_eq!(at("gezd gnbv gy3t qojq gezd gnbv gy3t qojq\n").unwrap(), "081804");
        assert_eq!(at("otpauth://totp/a?secret=GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ&digits=8").unwrap(), "07081804");
        for bad in ["", "not base32!", "otpauth://totp/a?secret=GEZDGNBV&period=0", "otpauth://hotp/a?secret=GEZDGNBV"]
        {
            assert!(at(bad).is_err(), "{bad}");
        }
    }
}
