//! What a site needs that no tool can give, such as the Windows account or a certificate, and what the user can do about it.

use url::Url;

use super::browser_kind::BrowserKind;
use crate::{
    error::{Code, Error},
    text,
};

const MAX_ADDRESS_CHARS: usize = 200;
/// A script fails on these in every browser but Internet Explorer.
const OF_INTERNET_EXPLORER: [&str; 4] = ["ActiveXObject", "attachEvent", "showModalDialog", "createPopup"];

const UNTRUSTED: &str = "Its certificate is not trusted, and no tool overrides that. The user can check the computer's clock, install their organisation's root certificate, or open the address by hand (in private mode with `edge-profile-mcp login URL`) and choose to go on";
pub const CLIENT_CERTIFICATE: &str = "The user can install it or plug in its USB key, and then choose it in the browser's window, which needs EDGE_AUTOMATION_HEADLESS=0. Edge's AutoSelectCertificateForUrls policy chooses it unasked";
pub const PROXY_SIGN_IN: &str = "The proxy asks for a sign-in, which only the user can give, in the browser's window (EDGE_AUTOMATION_HEADLESS=0). A proxy that takes the Windows account needs none";

/// `cause` is the browser's network error.
pub fn load_failure(url: &str, cause: &str) -> Error {
    let has = |signs: &[&str]| signs.iter().any(|sign| cause.contains(sign));
    let advice = if has(&["CLIENT_AUTH"]) {
        format!("The site needs a client certificate. {CLIENT_CERTIFICATE}")
    } else if has(&["ERR_CERT_"]) {
        UNTRUSTED.into()
    } else if has(&["PROXY", "ERR_TUNNEL_"]) {
        "The proxy did not let it through. Ask the user to check the system's proxy settings, and whether it wants a sign-in".into()
    } else if has(&["_AUTH_"]) {
        "The site or the proxy wants a sign-in that was not given".into()
    } else {
        "Check the address, or try later".into()
    };
    Code::NavigationFailed
        .because(format!("{} did not load: {cause}. {advice}.", text::shorten(url, MAX_ADDRESS_CHARS)))
}

/// Whether a challenge's scheme, or a `WWW-Authenticate` header with a line for each, asks for the Windows account.
pub fn is_windows_scheme(schemes: &str) -> bool {
    let name_of = |scheme: &str| scheme.split_whitespace().next().unwrap_or_default().to_lowercase();
    schemes.split(['\n', ',']).map(name_of).any(|name| name == "ntlm" || name == "negotiate")
}

pub fn windows_sign_in_note(url: &str) -> Option<String> {
    let url = Url::parse(url).ok()?;
    let (host, origin) = (url.host_str()?, url.origin().ascii_serialization());
    Some(format!(
        "{origin} asks for Windows authentication. The private profile answers as the Windows user only where EDGE_AUTOMATION_WINDOWS_SIGN_IN names the host. \
        The user can add {host} there and restart the client, or store an account: `edge-profile-mcp secret set NAME --site {origin} --user USER`."
    ))
}

pub fn note_on_exception(message: &str) -> Option<&'static str> {
    let first_line = message.lines().next()?;
    let is_missing = first_line.ends_with("is not defined") || first_line.ends_with("is not a function");
    (is_missing && OF_INTERNET_EXPLORER.iter().any(|name| first_line.contains(name))).then_some(
        "The page uses what only Internet Explorer has. If it does not work, it needs Edge's IE mode, which no tool can drive: the user must do this by hand.",
    )
}

/// `cause` is a request's or a socket's error.
pub fn note_on_blocked_request(cause: &str, browser: BrowserKind) -> Option<String> {
    let place = match browser {
        BrowserKind::Everyday => "in the browser's prompt, or",
        BrowserKind::Private { .. } => "once, with `edge-profile-mcp login URL`,",
    };
    cause.to_lowercase().replace('_', "").contains("localnetworkaccess").then(|| {
        format!("The page was refused leave to reach this computer or the intranet, as it must for a USB key's or a printer's helper. The user can allow local network access {place} under the site's permissions in the address bar.")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_load_says_what_the_user_can_do() {
        for (cause, advice) in [
            ("net::ERR_CERT_AUTHORITY_INVALID", "login URL"),
            ("net::ERR_BAD_SSL_CLIENT_AUTH_CERT", "needs a client certificate"),
            ("net::ERR_SSL_CLIENT_AUTH_CERT_NEEDED", "needs a client certificate"),
            ("net::ERR_TUNNEL_CONNECTION_FAILED", "proxy settings"),
            ("net::ERR_NAME_NOT_RESOLVED", "try later"),
        ] {
            let message = load_failure("https://a.test/", cause).message;
            assert!(message.contains(advice), "{message}");
            assert_eq!(message.contains("login URL"), advice == "login URL");
        }
    }
}
