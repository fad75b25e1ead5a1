//! The user's stored secrets. A file lists them, and holds their values only where the system's store does not take them.

use std::{
    fmt, fs, io,
    path::PathBuf,
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize};
use totp_rs::{Algorithm, Builder, Secret, Totp};
use url::Url;

use crate::{
    error::{Code, Error, Result},
    files,
    platform::{credentials, places::Places},
    web_url,
};

const FORMAT: u64 = 1;
const MAX_SECRETS: usize = 100;
const MAX_NAME_CHARS: usize = 50;
/// Windows stores up to 2,560 bytes, with the site and the user.
const MAX_VALUE_BYTES: usize = 1000;
const MAX_FILE_BYTES: u64 = 1 << 20;
/// A one-time code with less time left might expire on its way.
const MIN_CODE_LIFE: Duration = Duration::from_secs(3);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Kind {
    Password {
        /// With one, it also answers HTTP authentication.
        #[serde(skip_serializing_if = "Option::is_none")]
        user: Option<String>,
    },
    Totp,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct StoredSecret {
    pub name: String,
    /// An origin, such as `https://crm.example`.
    pub site: String,
    #[serde(flatten)]
    pub kind: Kind,
    /// In the file, none means that the system's store has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
}

impl fmt::Debug for StoredSecret {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.name)
    }
}

fn with_key(builder: Builder, key: &str) -> Option<Builder> {
    Some(builder.with_secret(Secret::try_from_base32(key.replace([' ', '-', '='], "").to_uppercase()).ok()?))
}

/// Only its query counts. The library refuses a label that differs from the `issuer`, as Microsoft 365's does.
fn from_address(address: &Url) -> Option<Builder> {
    let mut builder =
        Some(Builder::new()).filter(|_| address.host_str().is_some_and(|kind| kind.eq_ignore_ascii_case("totp")))?;
    let given = |wanted: &str| {
        address.query_pairs().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value)
    };
    if let Some(digits) = given("digits") {
        builder = builder.with_digits(digits.parse().ok()?);
    }
    if let Some(period) = given("period") {
        builder = builder.with_step_duration(period.parse().ok()?);
    }
    let algorithm = match given("algorithm").map(|name| name.to_uppercase()).as_deref() {
        None | Some("SHA1") => Algorithm::SHA1,
        Some("SHA256") => Algorithm::SHA256,
        Some("SHA512") => Algorithm::SHA512,
        Some(_) => return None,
    };
    with_key(builder.with_algorithm(algorithm), &given("secret")?)
}

/// From the key that a site shows, or from the address in its QR code. Many sites' keys are shorter than the RFC asks.
fn generator(key: &str) -> Option<Totp> {
    let totp = match Url::parse(key) {
        Ok(address) if address.scheme() == "otpauth" => from_address(&address)?,
        _ => with_key(Builder::new(), key)?,
    }
    .build_noncompliant();
    let is_usable =
        totp.secret().as_bytes().len() >= 5 && (6..=8).contains(&totp.digits()) && (10..=300).contains(&totp.step());
    is_usable.then_some(totp)
}

impl StoredSecret {
    pub fn new(name: &str, site: &str, kind: Kind) -> Result<Self> {
        let is_word = name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
        if !is_word || !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) {
            return Err(Error::invalid(
                "NAME",
                format!("must be up to {MAX_NAME_CHARS} letters, digits, dots and dashes."),
            ));
        }
        // Plain HTTP is never assumed.
        let url =
            web_url::parse("--site", &if site.contains("://") { site.into() } else { format!("https://{site}") })?;
        if url.host_str().is_some_and(|host| host.contains('*')) {
            return Err(Error::invalid("--site", "must be one origin, such as https://crm.example."));
        }
        Ok(Self { name: name.into(), site: url.origin().ascii_serialization(), kind, value: None })
    }

    pub fn with_value(self, value: String) -> Result<Self> {
        if value.is_empty() || value.len() > MAX_VALUE_BYTES || value.contains(char::is_control) {
            return Err(Error::invalid(
                "the value",
                format!("must be one line of up to {MAX_VALUE_BYTES} bytes, and not empty."),
            ));
        }
        if self.kind == Kind::Totp && generator(&value).is_none() {
            return Err(Error::invalid(
                "the value",
                "must be the key that the site shows beside its QR code, or that code's otpauth:// address.",
            ));
        }
        Ok(Self { value: Some(value), ..self })
    }

    /// All that must never be shown.
    pub fn hidden_texts(&self) -> Vec<String> {
        let key = self.value.as_deref().filter(|_| self.kind == Kind::Totp).and_then(generator);
        self.value.iter().cloned().chain(key.map(|totp| totp.secret().to_base32())).collect()
    }

    /// The password, or the code of this moment.
    pub async fn text_to_type(&self) -> Result<String> {
        let unreadable = || {
            Code::SecretRefused.because(format!("The secret {0} could not be read from the system's store. Ask the user to run `edge-profile-mcp secret set {0}` again.", self.name))
        };
        let value = self.value.clone().ok_or_else(unreadable)?;
        if self.kind != Kind::Totp {
            return Ok(value);
        }
        let totp = generator(&value).ok_or_else(unreadable)?;
        let now = || SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let left = Duration::from_secs(totp.next_step(now().as_secs())).saturating_sub(now());
        if left < MIN_CODE_LIFE {
            tokio::time::sleep(left + Duration::from_millis(50)).await;
        }
        Ok(totp.generate(now().as_secs()).to_string())
    }

    /// When the one-time code of this moment gives way to the next. None for a password.
    pub fn next_code_at(&self) -> Option<SystemTime> {
        let totp = generator(self.value.as_deref().filter(|_| self.kind == Kind::Totp)?)?;
        Some(
            SystemTime::UNIX_EPOCH
                + Duration::from_secs(totp.next_step(SystemTime::UNIX_EPOCH.elapsed().ok()?.as_secs())),
        )
    }

    /// Such as `crm (password of ann)`.
    pub fn describe(&self) -> String {
        match &self.kind {
            Kind::Password { user: Some(user) } => format!("{} (password of {user})", self.name),
            Kind::Password { user: None } => format!("{} (password)", self.name),
            Kind::Totp => format!("{} (one-time code)", self.name),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Index {
    format: u64,
    #[serde(default)]
    secrets: Vec<StoredSecret>,
}

pub struct Store {
    folder: PathBuf,
}

impl Store {
    pub fn of(places: &Places) -> Self {
        // No tool uploads or reads a file in a dot-folder.
        Self { folder: places.own_data(".secrets") }
    }

    fn file(&self) -> PathBuf {
        self.folder.join("secrets.json")
    }

    /// Changes whenever a secret does. None where none was ever stored.
    pub fn version(&self) -> Option<(SystemTime, u64)> {
        let file = fs::metadata(self.file()).ok()?;
        Some((file.modified().ok()?, file.len()))
    }

    fn index(&self) -> Result<Vec<StoredSecret>> {
        if self.version().is_none() {
            return Ok(Vec::new());
        }
        // The parser's own message might quote a value.
        let damaged =
            |cause: serde_json::Error| Error::io("read", &self.file(), format!("line {} is damaged", cause.line()));
        let index: Index = serde_json::from_str(&files::read_text(&self.file(), MAX_FILE_BYTES)?).map_err(damaged)?;
        match index.format {
            FORMAT => Ok(index.secrets),
            format => Err(Error::io("read", &self.file(), format!("its format is {format}. Update this program"))),
        }
    }

    /// Without their values.
    pub fn list(&self) -> Result<Vec<StoredSecret>> {
        Ok(self.index()?.into_iter().map(|secret| StoredSecret { value: None, ..secret }).collect())
    }

    /// The system's store has the site too, so that a change to the file cannot send a value elsewhere.
    pub fn load(&self) -> Result<Vec<StoredSecret>> {
        let mut secrets = self.index()?;
        for listed in secrets.iter_mut().take(MAX_SECRETS).filter(|listed| listed.value.is_none()) {
            match credentials::read(&listed.name) {
                Ok(bytes) => *listed = serde_json::from_slice(&bytes).unwrap_or_else(|_| listed.clone()),
                // A locked store would keep us waiting as long for each of the others.
                Err(cause) if cause.kind() == io::ErrorKind::TimedOut => break,
                Err(_) => {}
            }
        }
        Ok(secrets)
    }

    /// One process at a time changes the list.
    fn change<T>(&self, change: impl FnOnce(&mut Vec<StoredSecret>) -> Result<T>) -> Result<T> {
        files::create_private_dir(&self.folder)?;
        let lock_file = self.folder.join("lock");
        let lock = fs::File::create(&lock_file).and_then(|file| file.lock().map(|()| file));
        let _lock = lock.map_err(|cause| Error::io("lock", &lock_file, cause))?;
        let mut secrets = self.index()?;
        let result = change(&mut secrets)?;
        files::write_atomically(
            &self.file(),
            format!("{:#}\n", serde_json::json!(Index { format: FORMAT, secrets })).as_bytes(),
        )?;
        Ok(result)
    }

    /// Says where the value went.
    pub fn set(&self, secret: StoredSecret) -> Result<String> {
        self.change(|secrets| {
            // Windows takes two names that differ in case for one.
            secrets.retain(|other| other.name.to_lowercase() != secret.name.to_lowercase());
            if secrets.len() >= MAX_SECRETS {
                return Err(Code::TooLarge.because(format!("{MAX_SECRETS} secrets are stored. Remove one first.")));
            }
            if let Err(cause) = credentials::write(&secret.name, serde_json::json!(secret).to_string().as_bytes()) {
                secrets.push(secret);
                let (file, store) = (self.file(), credentials::STORE_NAME);
                return Ok(format!(
                    "the file {}, which only you can read, since {store} did not take it ({cause})",
                    file.display()
                ));
            }
            secrets.push(StoredSecret { value: None, ..secret });
            Ok(credentials::STORE_NAME.into())
        })
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        self.change(|secrets| {
            let at = secrets.iter().position(|secret| secret.name == name);
            let removed = secrets
                .remove(at.ok_or_else(|| Error::invalid("NAME", "is no stored secret. `secret list` shows them."))?);
            match removed.value.map_or_else(|| credentials::remove(name), |_| Ok(())) {
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                    Err(Code::IoError.because(format!("The system's store would not remove it: {cause}")))
                }
                _ => Ok(()),
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_gives_the_codes_of_rfc_6238_however_a_site_shows_it() {
        let key = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";
        let code = |key: &str| generator(key).map(|totp| totp.generate(1_111_111_109).to_string());
        assert_eq!(code("gezd gnbv gy3t qojq gezd gnbv gy3t qojq").unwrap(), "081804");
        assert_eq!(code(&format!("otpauth://totp/Crm:ann?secret={key}&issuer=Crm&digits=8")).unwrap(), "07081804");
        let microsoft =
            format!("otpauth://totp/Contoso%3Aann%40contoso.test?secret={}&issuer=Microsoft", key.to_lowercase());
        assert_eq!(code(&microsoft).unwrap(), "081804");
        assert_eq!(code(&format!("otpauth://hotp/a?secret={key}&counter=1")), None);
        assert_eq!([code("081804"), code(&format!("otpauth://totp/a?secret={key}&period=0"))], [None, None]);
    }

    #[test]
    fn a_site_is_an_origin_and_https_unless_it_says_otherwise() {
        let site = |site| StoredSecret::new("crm", site, Kind::Totp).map(|secret| secret.site).ok();
        assert_eq!(site("CRM.example/login?x").unwrap(), "https://crm.example");
        assert_eq!(site("http://crm.example:8080").unwrap(), "http://crm.example:8080");
        assert_eq!([site("*.example"), site("ftp://crm.example")], [None, None]);
    }
}
