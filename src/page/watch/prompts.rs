//! The browser's own prompts, which no tool can answer. A private browser shows as few as it can; see `launch/`.

use super::browser_kind::BrowserKind;

/// What to tell the agent when a page has asked for `what`, in the words of `page_world.js`.
pub fn note_on(what: &str, browser: BrowserKind) -> Option<String> {
    let request = match what {
        "print" => "to print",
        "passkey" => "for a passkey or a saved sign-in",
        "location" => "for the location",
        "notifications" => "to show notifications",
        "clipboard" => "to read the clipboard",
        "recording" => "for the camera, microphone or screen",
        "device" => "for a connected device",
        _ => return None,
    };
    let answer = match (browser, what) {
        (BrowserKind::Everyday, _) | (_, "passkey") => {
            "The browser may be showing its own prompt, which only the user can answer"
        }
        (_, "print") => "Nothing was printed; save can write the page as a .pdf",
        (_, "device") => "That was refused",
        _ => "That is refused, unless the user has allowed it with `edge-profile-mcp login`",
    };
    Some(format!("The page asked {request}. {answer}."))
}
