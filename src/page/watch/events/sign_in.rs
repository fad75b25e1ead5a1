//! HTTP authentication, which a stored password answers once for each challenge.

use chromiumoxide::cdp::browser_protocol::fetch::{
    AuthChallengeResponse, AuthChallengeResponseResponse, ContinueWithAuthParams,
};
use serde::Deserialize;

use crate::{
    cdp::{Event, Session},
    page::watch::{
        BrowserKind, ClientMemory, TabWatch,
        exchange::{Exchange, Waiting},
        site_needs,
    },
    secrets::{Kind, StoredSecret},
    text,
};

const KEPT_ANSWERS: usize = 100;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Challenged {
    request: Exchange,
    auth_challenge: Challenge,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Challenge {
    source: String,
    origin: String,
    scheme: String,
}

/// The site, the user and the password.
fn logins(tab: &TabWatch) -> Vec<(String, String, String)> {
    let login = |secret: StoredSecret| match secret.kind {
        Kind::Password { user } => Some((secret.site, user?, secret.value?)),
        Kind::Totp => None,
    };
    tab.state.lock().client.standing().stored.into_iter().filter_map(login).collect()
}

impl TabWatch {
    pub fn set_client(&self, memory: &ClientMemory) {
        self.state.lock().client = memory.clone();
        // A private tab's challenges all come to us. In the user's browser, only those that we can answer do.
        self.listen_for_challenges(logins(self).into_iter().map(|(site, ..)| site).collect());
    }
}

/// The browser's own prompt would block the tab. A proxy's is left to the user.
pub fn on_challenge(tab: &TabWatch, session: &Session, event: &Event) {
    let Some(Waiting { request_id }) = event.read() else { return };
    let reply = |response| session.send(ContinueWithAuthParams::new(request_id.clone(), response));
    let Some(Challenged { request, auth_challenge: Challenge { source, origin, scheme } }) = event.read() else {
        tab.note("The browser asked for HTTP authentication in a form that this version cannot read, and got none.");
        return reply(AuthChallengeResponse::new(AuthChallengeResponseResponse::CancelAuth));
    };
    let address = text::shorten(&request.url, 200);
    if source == "Proxy" {
        tab.note(format!("{}.", site_needs::PROXY_SIGN_IN));
        // Without a window, nobody would see the prompt.
        return reply(AuthChallengeResponse::new(match tab.kind {
            BrowserKind::Private { headless: true } => AuthChallengeResponseResponse::CancelAuth,
            _ => AuthChallengeResponseResponse::Default,
        }));
    }
    let login = logins(tab).into_iter().find(|(site, ..)| *site == origin && tab.check_site(site).is_ok());
    let is_repeated = tab.state.lock().answered_challenges.contains(&request_id);
    let Some((_, user, password)) = login.filter(|_| !is_repeated) else {
        let asks_windows = tab.kind != BrowserKind::Everyday && site_needs::is_windows_scheme(&scheme);
        tab.note(match site_needs::windows_sign_in_note(&request.url).filter(|_| asks_windows) {
            _ if is_repeated => format!("{address} refused the stored password for its HTTP authentication. Tell the user."),
            Some(note) => note,
            None => format!("{address} asks for HTTP authentication. The user can store it: `edge-profile-mcp secret set NAME --site {origin} --user USER`."),
        });
        return reply(AuthChallengeResponse::new(AuthChallengeResponseResponse::CancelAuth));
    };
    let answered = &mut tab.state.lock().answered_challenges;
    answered.push_back(request_id.clone());
    answered.drain(..answered.len().saturating_sub(KEPT_ANSWERS));
    let response = AuthChallengeResponseResponse::ProvideCredentials;
    reply(AuthChallengeResponse { response, username: Some(user), password: Some(password) });
}
