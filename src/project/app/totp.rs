//! One-time codes, as an authenticator app gives them.

use std::{
    collections::HashSet,
    sync::{Mutex, PoisonError},
    time::{Duration, SystemTime},
};

use totp_rs::{Builder, Secret, Totp};

use crate::{page::Memory, project::config::Config};

/// A code with fewer seconds than this to live could run out before its form is sent.
const SHORTEST_LIFE: u64 = 3;

#[derive(Clone, Debug, thiserror::Error)]
#[error("`totp.{code}`: {secret} holds neither a base32 key nor an otpauth://totp/ address")]
pub(crate) struct BadKey {
    code: String,
    secret: String,
}

pub(super) struct Codes {
    generators: Vec<(String, Totp)>,
    /// Each name and period whose code has been typed.
    spent: Mutex<HashSet<(String, u64)>>,
}

impl Codes {
    pub fn new(config: &Config) -> Result<Self, BadKey> {
        let variables = config.fresh_variables();
        let read = |(code, secret): (&String, &String)| {
            let generator = variables.get(secret.trim_start_matches('$')).and_then(|key| generator(key));
            Ok((code.clone(), generator.ok_or_else(|| BadKey { code: code.clone(), secret: secret.clone() })?))
        };
        Ok(Self { generators: config.totp.iter().map(read).collect::<Result<_, _>>()?, spent: Mutex::default() })
    }

    /// Gives each variable its code of this moment.
    pub fn refresh(&self, config: &Config, memory: &mut Memory) {
        for (name, generator) in &self.generators {
            let code = generator.generate(now()).to_string();
            config.secrets.learn(name, &code);
            memory.variables.insert(name.clone(), code);
        }
    }

    /// How long to wait before typing the codes that `is_used`. Apps refuse a code twice, unless a reset makes them forget.
    pub fn delay(&self, is_used: impl Fn(&str) -> bool, forgets: bool, now: u64) -> Duration {
        let mut spent = self.spent.lock().unwrap_or_else(PoisonError::into_inner);
        let wait = |(name, generator): &(String, Totp)| {
            let (period, left) = (now / generator.step(), generator.step() - now % generator.step());
            let is_usable = left > SHORTEST_LIFE && (spent.insert((name.clone(), period)) || forgets);
            if is_usable {
                return 0;
            }
            spent.insert((name.clone(), period + 1));
            left
        };
        Duration::from_secs(self.generators.iter().filter(|pair| is_used(&pair.0)).map(wait).max().unwrap_or(0))
    }
}

pub(super) fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

/// Apps show a key in groups and in either case, and many use a shorter one than the standard asks for.
fn generator(key: &str) -> Option<Totp> {
    let generator = if key.trim().starts_with("otpauth:") {
        Totp::from_url_unchecked(key.trim()).ok()?
    } else {
        let key = key.replace(|c: char| c.is_whitespace() || matches!(c, '-' | '='), "").to_uppercase();
        Builder::new().with_secret(Secret::try_from_base32(key).ok()?).build_noncompliant()
    };
    let is_sound = generator.step() > 0 && (6..=8).contains(&generator.digits());
    (is_sound && !generator.secret().as_bytes().is_empty()).then_some(generator)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The key of the test vectors in RFC 6238.
    const KEY: &str = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";

    #[test]
    fn a_key_is_read_as_apps_show_it() {
        let code = |key: &str| generator(key).map(|it| it.generate(1_111_111_109).to_string());
        assert_eq!(code("gezd gnbv gy3t qojq gezd gnbv gy3t qojq\n").as_deref(), Some("081804"));
        assert_eq!(code(&format!("otpauth://totp/App:me?secret={KEY}&digits=8")).as_deref(), Some("07081804"));
        for bad in ["not base 32!", "-", &format!("otpauth://totp/me?secret={KEY}&period=0")] {
            assert_eq!(code(bad), None, "{bad}");
        }
    }

    #[test]
    fn a_spent_or_dying_code_is_waited_out() {
        let codes = Codes { generators: vec![("CODE".into(), generator(KEY).unwrap())], spent: Mutex::default() };
        let delay = |forgets, now| codes.delay(|name| name == "CODE", forgets, now).as_secs();
        assert_eq!([delay(false, 305), delay(true, 306), delay(false, 310), delay(true, 358)], [0, 0, 20, 2]);
        assert!(codes.delay(|_| false, false, 359).is_zero());
    }
}
