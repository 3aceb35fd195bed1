//! Serves both sites until interrupted.

use std::process::ExitCode;

use retake_sites::Sites;

fn main() -> ExitCode {
    match start(std::env::args().skip(1)) {
        Ok(sites) => {
            println!("The ATM is at {0}/atm and the shop at {0}/shop", sites.url());
            loop {
                std::thread::park();
            }
        }
        Err(message) => {
            eprintln!("error: {message}\nusage: serve [PORT [SITE=EDITION]...], such as: serve 4173 atm=restyle");
            ExitCode::from(2)
        }
    }
}

fn start(mut arguments: impl Iterator<Item = String>) -> Result<Sites, String> {
    let port = arguments.next().map_or(Ok(4173), |port| port.parse().map_err(|_| format!("{port:?} is not a port")))?;
    let sites = Sites::start_on(port).map_err(|error| format!("cannot listen on port {port}: {error}"))?;
    for argument in arguments {
        let (site, edition) = argument.split_once('=').ok_or(format!("{argument:?} is not SITE=EDITION"))?;
        sites.try_set_edition(site, edition)?;
    }
    Ok(sites)
}
