//! The `browser:` key of `retake.yaml`.

use std::path::PathBuf;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

/// The environment variable that stands for `--browser`.
pub(crate) const VARIABLE: &str = "RETAKE_BROWSER";

/// Which browser to use, and how it presents itself to the app.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "BrowserSettings")]
pub(crate) struct Settings {
    /// The kind of browser.
    pub name: Name,
    /// The program to start. `$CHROME` or `$FIREFOX` wins over this.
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
    /// The proxy for the pages' requests, such as `http://proxy:3128` or `socks5://proxy:1080`.
    #[schemars(with = "Option<Url>")]
    pub proxy: Option<Proxy>,
    /// Give each replayed scenario a new browser context, rather than a wiped one. Slower.
    pub fresh_contexts: bool,
    /// More command-line arguments for the browser.
    pub args: Vec<String>,
    /// Use a running browser: its `ws://` DevTools URL, or the `http://` address of its debugging port.
    pub cdp_url: Option<Url>,
    /// Ask a Selenium Grid, a chromedriver or a geckodriver for a browser.
    pub webdriver_url: Option<Url>,
    /// More capabilities to ask of `webdriver_url`, such as `platformName` or a vendor's options.
    pub capabilities: serde_json::Map<String, serde_json::Value>,
    /// Any URL of the app under test, which alone receives `basic_auth` and `headers`.
    #[serde(skip)]
    pub app_origin: Option<Url>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "BrowserName")]
pub(crate) enum Name {
    #[default]
    Chromium,
    Firefox,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Url", into = "String")]
pub(crate) struct Proxy {
    pub socks: bool,
    /// `host:port`.
    pub address: String,
}

#[derive(Debug, thiserror::Error)]
#[error("a proxy is written as http://host:port or socks5://host:port, with no name or password")]
pub(crate) struct BadProxy;

#[derive(Debug, thiserror::Error)]
#[error("{VARIABLE} is {0:?}, and must be chromium or firefox")]
pub(crate) struct UnknownName(String);

impl Name {
    pub fn from_environment() -> Result<Option<Self>, UnknownName> {
        let word = std::env::var(VARIABLE).ok().filter(|word| !word.is_empty());
        word.map(|word| clap::ValueEnum::from_str(&word, true).map_err(|_| UnknownName(word))).transpose()
    }
}

impl TryFrom<Url> for Proxy {
    type Error = BadProxy;

    fn try_from(url: Url) -> Result<Self, BadProxy> {
        let plain = matches!(url.scheme(), "http" | "socks5") && url.username().is_empty() && url.password().is_none();
        let (host, port) = url.host_str().zip(url.port_or_known_default()).filter(|_| plain).ok_or(BadProxy)?;
        Ok(Self { socks: url.scheme() == "socks5", address: format!("{host}:{port}") })
    }
}

impl From<Proxy> for String {
    fn from(proxy: Proxy) -> Self {
        format!("{}://{}", if proxy.socks { "socks5" } else { "http" }, proxy.address)
    }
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

impl Device {
    /// Width, height and scale.
    fn screen(self) -> (u16, u16, f64) {
        match self {
            Self::Desktop => (1920, 1080, 1.0),
            Self::Laptop => (1280, 720, 1.0),
            Self::Ipad => (820, 1180, 2.0),
            Self::Iphone => (393, 852, 3.0),
            Self::Android => (412, 915, 2.625),
        }
    }
}

impl Settings {
    /// Width, height and scale.
    pub(crate) fn screen(&self) -> (u16, u16, f64) {
        let (width, height, scale) = self.device.unwrap_or(Device::Laptop).screen();
        let (width, height) = self.viewport.map_or((width, height), |size| (size.width, size.height));
        (width, height, self.scale.unwrap_or(scale))
    }

    /// Switches to a browser, without the settings that were meant for another.
    pub fn choose(&mut self, name: Option<Name>) {
        if let Some(name) = name.filter(|&name| name != self.name) {
            (self.name, self.path, self.args) = (name, None, Vec::new());
        }
    }
}
