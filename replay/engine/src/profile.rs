//! Sign-ins that are kept between runs, each a file in `profiles/`.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fs, io};

use wbc_browser::SignIn;
use wbc_compiler::json::{self, ReadError};
use wbc_compiler::scope::{Origin, web_url};

use crate::home::{self, IfThere};

#[derive(Debug, thiserror::Error)]
pub enum ProfileError {
    #[error("a profile's name has 1 to 80 letters, digits, hyphens and underscores")]
    BadName,
    #[error("there is no profile \"{0}\"")]
    Unknown(String),
    #[error("not a storage-state file: {0}")]
    Unreadable(String),
    #[error("cannot use {}: {source}", .path.display())]
    File { path: PathBuf, source: io::Error },
}

#[derive(Clone)]
pub struct Profile {
    pub name: String,
    pub sign_in: Arc<SignIn>,
    path: PathBuf,
    /// What this process last made of `sign_in` and saved.
    renewed: Arc<Mutex<Option<Arc<SignIn>>>>,
}

impl Profile {
    pub const MAX_BYTES: u64 = 64 << 20;

    /// One that holds nothing yet. Names do not differ by letter case.
    pub fn empty(home: &Path, name: &str) -> Result<Self, ProfileError> {
        let name = name.to_lowercase();
        if !(1..=80).contains(&name.chars().count()) || !name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)) {
            return Err(ProfileError::BadName);
        }
        Ok(Self {
            path: home.join("profiles").join(format!("{name}.json")),
            name,
            sign_in: Arc::default(),
            renewed: Arc::default(),
        })
    }

    pub fn open(home: &Path, name: &str) -> Result<Self, ProfileError> {
        let profile = Self::empty(home, name)?;
        let bytes = fs::read(&profile.path).map_err(|error| profile.failed(error))?;
        profile.holding(&bytes)
    }

    /// By name.
    pub fn all(home: &Path) -> Result<Vec<Self>, ProfileError> {
        let files = fs::read_dir(home.join("profiles")).into_iter().flatten().flatten();
        let mut names: Vec<String> =
            files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".json")?.to_owned())).collect();
        names.sort();
        names.iter().map(|name| Self::open(home, name)).collect()
    }

    /// With the content of a Playwright storage-state file.
    pub fn holding(self, file: &[u8]) -> Result<Self, ProfileError> {
        // What serde says of a wrong shape may quote a token.
        let unreadable = |error| match error {
            ReadError::Invalid { path, .. } => {
                ProfileError::Unreadable(format!("{path} is incomplete or of the wrong type"))
            }
            other => ProfileError::Unreadable(other.to_string()),
        };
        let mut sign_in: SignIn =
            json::parse(&json::decode(file, Self::MAX_BYTES).map_err(unreadable)?).map_err(unreadable)?;
        for (index, site) in sign_in.origins.iter_mut().enumerate() {
            let origin = web_url(&site.origin).as_ref().and_then(Origin::of);
            site.origin = origin
                .ok_or_else(|| ProfileError::Unreadable(format!("$.origins[{index}].origin is not http(s)")))?
                .to_string();
        }
        Ok(Self { sign_in: Arc::new(sign_in), renewed: Arc::default(), ..self })
    }

    pub fn save(&self) -> Result<(), ProfileError> {
        let json = serde_json::to_vec_pretty(&*self.sign_in).expect("a sign-in has only string keys");
        home::write_private(&self.path, &json, IfThere::Replace).map_err(|error| self.failed(error))
    }

    pub fn delete(self) -> Result<(), ProfileError> {
        fs::remove_file(&self.path).map_err(|error| self.failed(error))
    }

    /// Keeps a session alive on a site that renews its cookies, unless a person has signed in anew meanwhile.
    pub(crate) fn renew(&self, cookies: &[wbc_browser::Cookie]) -> Result<(), ProfileError> {
        let mut last = self.renewed.lock().unwrap_or_else(PoisonError::into_inner);
        let known = last.clone().unwrap_or(self.sign_in.clone());
        let mut renewed = Self { sign_in: known.clone(), ..self.clone() };
        let is_unchanged = || {
            let stored = fs::read(&self.path).ok().and_then(|bytes| self.clone().holding(&bytes).ok());
            stored.is_some_and(|stored| stored.sign_in == known)
        };
        if Arc::make_mut(&mut renewed.sign_in).renew(cookies) && is_unchanged() {
            renewed.save()?;
            *last = Some(renewed.sign_in);
        }
        Ok(())
    }

    fn failed(&self, source: io::Error) -> ProfileError {
        match source.kind() {
            io::ErrorKind::NotFound => ProfileError::Unknown(self.name.clone()),
            _ => ProfileError::File { path: self.path.clone(), source },
        }
    }
}
