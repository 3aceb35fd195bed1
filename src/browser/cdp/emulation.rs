//! The commands that make a tab look like the configured device and place.

use chromiumoxide_cdp::cdp::browser_protocol::{
    emulation::{
        SetDeviceMetricsOverrideParams, SetFocusEmulationEnabledParams, SetLocaleOverrideParams,
        SetTimezoneOverrideParams, SetTouchEmulationEnabledParams, SetUserAgentOverrideParams, UserAgentBrandVersion,
        UserAgentMetadata,
    },
    security::SetIgnoreCertificateErrorsParams,
};

use super::command::AnyCommand;
use crate::browser::{Settings, settings::Device};

const APPLE: &str = "AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0 Mobile/15E148 Safari/604.1";
const ANDROID: &str = "AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36";

/// The client hints that agree with [`ANDROID`]. Safari sends none.
fn android_hints() -> UserAgentMetadata {
    let brands =
        |version| Some(["Chromium", "Google Chrome"].map(|name| UserAgentBrandVersion::new(name, version)).into());
    UserAgentMetadata {
        brands: brands("140"),
        full_version_list: brands("140.0.0.0"),
        platform: "Android".into(),
        platform_version: "10.0.0".into(),
        architecture: String::new(),
        model: "K".into(),
        mobile: true,
        bitness: None,
        wow64: None,
        form_factors: None,
    }
}

impl Device {
    fn mobile_agent(self) -> Option<String> {
        match self {
            Self::Desktop | Self::Laptop => None,
            Self::Ipad => Some(format!("Mozilla/5.0 (iPad; CPU OS 18_0 like Mac OS X) {APPLE}")),
            Self::Iphone => Some(format!("Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) {APPLE}")),
            Self::Android => Some(format!("Mozilla/5.0 (Linux; Android 10; K) {ANDROID}")),
        }
    }
}

/// For a tab, or else for a frame in a process of its own. Each comes with the setting to blame if it is refused.
pub(super) fn commands(settings: &Settings, tab: bool) -> Vec<(AnyCommand, &'static str)> {
    let agent = settings.device.and_then(Device::mobile_agent);
    let mut commands = vec![(SetFocusEmulationEnabledParams::new(true).into(), "")];
    if tab {
        let (width, height, scale) = settings.screen();
        let metrics = SetDeviceMetricsOverrideParams {
            screen_width: Some(width.into()),
            screen_height: Some(height.into()),
            ..SetDeviceMetricsOverrideParams::new(width, height, scale, agent.is_some())
        };
        commands.push((metrics.into(), "viewport"));
    }
    if agent.is_some() {
        commands.push((SetTouchEmulationEnabledParams::new(true).into(), "device"));
    }
    if settings.locale.is_some() {
        commands.push((SetLocaleOverrideParams { locale: settings.locale.clone() }.into(), "locale"));
    }
    if agent.is_some() || settings.locale.is_some() {
        let is_android = settings.device == Some(Device::Android);
        let identity = SetUserAgentOverrideParams {
            user_agent: agent.unwrap_or_default(),
            accept_language: settings.locale.clone(),
            platform: is_android.then(|| "Linux armv81".into()),
            user_agent_metadata: is_android.then(android_hints),
        };
        commands.push((identity.into(), "locale"));
    }
    if let Some(zone) = &settings.time_zone {
        commands.push((SetTimezoneOverrideParams::new(zone).into(), "time_zone"));
    }
    if settings.accept_self_signed {
        commands.push((SetIgnoreCertificateErrorsParams::new(true).into(), ""));
    }
    commands
}
