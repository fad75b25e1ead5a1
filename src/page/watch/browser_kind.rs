//! Whose browser a tab is in.

#[derive(Clone, Copy, PartialEq)]
pub enum BrowserKind {
    Private {
        headless: bool,
    },
    /// The user's own browser, where we are a guest.
    Everyday,
}
