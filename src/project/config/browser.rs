//! The `browser:` key of `retake.yaml`.

use std::path::PathBuf;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

/// Which browser to use, and how it presents itself to the app.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "BrowserSettings")]
pub(crate) struct Settings {
    /// The Chrome or Chromium to start. `$CHROME` wins over this.
    pub path: Option<PathBuf>,
    /// Show the browser's window.
    pub headed: bool,
    /// Milliseconds to pause before each input.
    pub slow_motion: u64,
    /// In CSS pixels. The default is the device's, or 1280 by 720.
    pub viewport: Option<Viewport>,
    /// Screen pixels per CSS pixel.
    pub scale: Option<f64>,
    /// Presets the viewport, scale, touch and user agent.
    pub device: Option<Device>,
    /// Such as `de-DE`.
    pub locale: Option<String>,
    /// Such as `Europe/Berlin`.
    pub time_zone: Option<String>,
    /// What the page's clock shows as each scenario starts, such as `2031-03-04 09:00`.
    pub clock: Option<String>,
    /// HTTP basic authentication, sent only to the origin of `base_url`.
    pub basic_auth: Option<BasicAuth>,
    /// Extra request headers, sent only to the origin of `base_url`.
    pub headers: IndexMap<String, String>,
    /// Load HTTPS pages whose certificate cannot be verified.
    pub accept_self_signed: bool,
    /// Give each replayed scenario a new browser context, rather than a wiped one. Slower.
    pub fresh_contexts: bool,
    /// More command-line arguments for the browser.
    pub args: Vec<String>,
    /// Use a running browser: its `ws://` DevTools URL, or the `http://` address of its debugging port.
    pub cdp_url: Option<Url>,
    /// Ask a Selenium Grid or a chromedriver for a browser.
    pub webdriver_url: Option<Url>,
    /// Any URL of the app under test, which alone receives `basic_auth` and `headers`.
    #[serde(skip)]
    pub app_origin: Option<Url>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Viewport {
    pub width: u16,
    pub height: u16,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct BasicAuth {
    pub username: String,
    pub password: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Device {
    Desktop,
    Laptop,
    Ipad,
    Iphone,
    Android,
}
