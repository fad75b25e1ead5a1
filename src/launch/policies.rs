//! The policies by which an administrator can keep Edge from doing what we need.

use super::flags::Purpose;
use crate::{
    error::{Code, Error, Result},
    platform::{self, Policy},
};

pub struct Policies<'a>(&'a dyn Fn(&str) -> Option<Policy>);

pub const OF_EDGE: Policies = Policies(&platform::edge_policy);

fn refusal(problem: &str) -> Error {
    Code::LaunchFailed.because(format!(
        "{problem}. Ask your administrator to lift it, or set EDGE_AUTOMATION_BROWSER to Chrome or Chromium."
    ))
}

/// For a browser that answers, and yet lets no tab be driven.
pub fn tabs_cannot_be_driven() -> Error {
    refusal(
        "The browser opened a tab, but lets nothing drive it. That is what the DeveloperToolsAvailability policy does",
    )
}

impl Policies<'_> {
    /// The first of these names that has its number.
    fn first_set(&self, forbidding: &[(&'static str, u32)]) -> Option<&'static str> {
        forbidding.iter().find(|(name, number)| self.0(name) == Some(Policy::Number(*number))).map(|(name, _)| *name)
    }

    fn lists(&self, name: &str, entry: &str) -> bool {
        matches!(self.0(name), Some(Policy::List(entries)) if entries.iter().any(|listed| listed == entry))
    }

    pub fn check_launch(&self, purpose: Purpose) -> Result<()> {
        if let Some(Policy::Text(folder)) =
            self.0("UserDataDir").filter(|folder| *folder != Policy::Text(String::new()))
        {
            return Err(refusal(&format!(
                "Edge's UserDataDir policy would open {folder} instead of the private profile"
            )));
        }
        match self.first_set(&[("RemoteDebuggingAllowed", 0), ("DeveloperToolsAvailability", 2)]) {
            Some(name) if purpose != Purpose::Login => Err(refusal(&format!("Edge's {name} policy forbids automation"))),
            _ if purpose == Purpose::Headless && self.forbid_headless() => Err(Code::LaunchFailed
                .because("Edge's HeadlessModeEnabled policy forbids running without a window. Set EDGE_AUTOMATION_HEADLESS to 0.")),
            _ => Ok(()),
        }
    }

    pub fn forbid_headless(&self) -> bool {
        self.first_set(&[("HeadlessModeEnabled", 0)]).is_some()
    }

    /// The launch is tried all the same, since a person may sign the profile in with `login`.
    pub fn check_signing_in(&self) -> Result<()> {
        self.first_set(&[("BrowserSignin", 2)]).map_or(Ok(()), |name| {
            Err(refusal(&format!(
                "Edge's {name} policy makes every profile sign in to an account, the private one too"
            )))
        })
    }

    /// The policies by which the profile forgets its logins.
    pub fn against_logins(&self) -> Vec<&'static str> {
        let numbers = [("ForceEphemeralProfiles", 1), ("ClearBrowsingDataOnExit", 1), ("DefaultCookiesSetting", 4)];
        let mut names: Vec<_> = numbers.iter().filter_map(|policy| self.first_set(&[*policy])).collect();
        let expires_cookies =
            matches!(self.0("BrowsingDataLifetime"), Some(Policy::Text(rules)) if rules.contains("cookies"));
        names.extend(expires_cookies.then_some("BrowsingDataLifetime"));
        let has_sites = matches!(self.0("CookiesSessionOnlyForUrls"), Some(Policy::List(sites)) if !sites.is_empty());
        names.extend(has_sites.then_some("CookiesSessionOnlyForUrls"));
        names
    }

    /// The hosts that get the Windows account whatever our own flag says.
    pub fn windows_sign_in(&self) -> Option<String> {
        match self.0("AuthServerAllowlist")? {
            Policy::Text(hosts) if !hosts.is_empty() => Some(hosts),
            _ => None,
        }
    }

    pub fn offer_ie_mode(&self) -> bool {
        self.first_set(&[("InternetExplorerIntegrationLevel", 1)]).is_some()
    }

    /// Whether the settings for this extension, or else for all, keep it off any host. Windows has them as JSON, or as keys.
    fn blocks_hosts(&self, extension: &str) -> bool {
        let in_json = |scope: &str| {
            let Some(Policy::Text(settings)) = self.0("ExtensionSettings") else { return None };
            Some(
                serde_json::from_str::<serde_json::Value>(&settings).ok()?[scope]["runtime_blocked_hosts"]
                    .as_array()?
                    .len(),
            )
        };
        let in_keys = |scope: &str| match self.0(&format!(r"ExtensionSettings\{scope}\runtime_blocked_hosts")) {
            Some(Policy::List(hosts)) => Some(hosts.len()),
            _ => None,
        };
        [extension, "*"].into_iter().find_map(|scope| in_json(scope).or_else(|| in_keys(scope))) > Some(0)
    }

    /// The one that forbids an unpacked `extension`, its debugger, or its native `host`.
    pub fn against_bridge(&self, extension: &str, host: &str) -> Option<&'static str> {
        let blocklist = "NativeMessagingBlocklist";
        let is_blocked = (self.lists(blocklist, "*") || self.lists(blocklist, host))
            && !self.lists("NativeMessagingAllowlist", host);
        let forbidding = [
            ("NativeMessagingUserLevelHosts", 0),
            ("ExtensionDeveloperModeSettings", 1),
            ("DeveloperToolsAvailability", 2),
            ("DisableScreenshots", 1),
        ];
        // No list of allowed ones helps an unpacked extension.
        let extensions = "ExtensionInstallBlocklist";
        self.first_set(&forbidding)
            .or(is_blocked.then_some(blocklist))
            .or((self.lists(extensions, "*") || self.lists(extensions, extension)).then_some(extensions))
            .or(self.blocks_hosts(extension).then_some("ExtensionSettings (runtime_blocked_hosts)"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is said against a launch for a person, a windowed one, a headless one, and the bridge.
    fn objections(set: &[(&str, Policy)]) -> [bool; 4] {
        let read = |name: &str| set.iter().find(|(known, _)| *known == name).map(|(_, value)| value.clone());
        let (policies, name) = (Policies(&read), set[0].0);
        let refuses = |purpose| policies.check_launch(purpose).is_err_and(|error| error.message.contains(name));
        [
            refuses(Purpose::Login),
            refuses(Purpose::Windowed),
            refuses(Purpose::Headless),
            policies.against_bridge("ours", "a.host").is_some_and(|policy| policy.starts_with(name)),
        ]
    }

    #[test]
    fn policies_that_end_logins_are_named() {
        let lifetime =
            |kind: &str| Policy::Text(format!(r#"[{{"data_types": ["{kind}"], "time_to_live_in_hours": 12}}]"#));
        for (name, value, is_named) in [
            ("ForceEphemeralProfiles", Policy::Number(1), true),
            ("ForceEphemeralProfiles", Policy::Number(0), false),
            ("BrowsingDataLifetime", lifetime("cookies_and_other_site_data"), true),
            ("BrowsingDataLifetime", lifetime("download_history"), false),
        ] {
            let named = Policies(&|asked| (asked == name).then(|| value.clone())).against_logins();
            assert_eq!(named == [name], is_named, "{name} {value:?}");
        }
    }

    #[test]
    fn each_policy_is_named_where_it_is_in_the_way() {
        use Policy::{List, Number, Text};
        assert_eq!(objections(&[("UserDataDir", Text("D:/daily".into()))]), [true, true, true, false]);
        assert_eq!(objections(&[("RemoteDebuggingAllowed", Number(0))]), [false, true, true, false]);
        assert_eq!(objections(&[("DeveloperToolsAvailability", Number(2))]), [false, true, true, true]);
        assert_eq!(objections(&[("DeveloperToolsAvailability", Number(0))]), [false; 4]);
        assert_eq!(objections(&[("HeadlessModeEnabled", Number(0))]), [false, false, true, false]);
        assert_eq!(objections(&[("ExtensionDeveloperModeSettings", Number(1))]), [false, false, false, true]);
        let blocking =
            |scope: &str| Text(format!(r#"{{"*": {{"runtime_blocked_hosts": ["*://*.bank.test"]}}{scope}}}"#));
        for policy in [
            ("DisableScreenshots", Number(1)),
            ("ExtensionInstallBlocklist", List(vec!["*".into()])),
            ("ExtensionSettings", blocking("")),
        ] {
            assert_eq!(objections(&[policy]), [false, false, false, true]);
        }
        assert_eq!(
            objections(&[("ExtensionSettings", blocking(r#", "ours": {"runtime_blocked_hosts": []}"#))]),
            [false; 4]
        );
        let lists = [
            ("NativeMessagingBlocklist", List(vec!["*".into()])),
            ("NativeMessagingAllowlist", List(vec!["a.host".into()])),
        ];
        assert_eq!((objections(&lists[..1]), objections(&lists)), ([false, false, false, true], [false; 4]));
        assert!(Policies(&|name| (name == "BrowserSignin").then_some(Number(2))).check_signing_in().is_err());
    }
}
