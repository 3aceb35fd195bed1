//! Whether a line of a page is bad news, good news, or no news yet.

use super::text;

const COMPLAINTS: &str = "error, errors, invalid, fail, fails, failed, failure, incorrect, wrong, denied, forbidden, \
    unauthorized, unauthorised, unable, cannot, can't, can not, could not, couldn't, not allowed, not permitted, \
    not authorized, not authorised, not found, not valid, not a valid, not enough, not recognised, not recognized, \
    not available, not possible, does not match, do not match, don't match, doesn't match, does not exist, was not, \
    were not, wasn't, weren't, not been, not saved, not sent, no permission, not have permission, already exists, \
    already taken, already used, already in use, already registered, already been, already booked, is taken, \
    insufficient, is required, are required, must, please correct, please enter, please provide, please choose, \
    please select, please fill, enter a valid, try again, expired, timed out, sorry, oops, too long, too short, too many, \
    too large, too small, too high, too low, no such, unknown, rejected, refused, declined, unavailable, unsuccessful, \
    exceeded, sold out, out of stock, only once, exception, a problem, bad gateway, bad request, is down, fehler, \
    fehlgeschlagen, ungültig, erreur, échec, invalide, inválido, errore, fout";

/// These hold a word of complaint, and are none.
const REASSURANCES: &str = "no errors, no error, 0 errors, 0 failed, 0 failures, errors: 0, failed: 0, without errors, \
    without error, cannot be undone, can't be undone, can not be undone, cannot be reversed, cannot be changed";

const CONFIRMATIONS: &str = "success, successful, successfully, succeeded, thank, thanks, done, complete, completed, \
    confirmed, saved, sent, submitted, created, added, updated, changed, placed, booked, received, registered, subscribed, \
    applied, accepted, approved, deleted, removed, archived, published, posted, paid, scheduled, reserved, recorded, \
    uploaded, imported, exported, transferred, redeemed, renewed, shared, copied, stored, counted, welcome, signed in, \
    logged in";

const PROGRESS: &str = "loading, saving, please wait, uploading, processing, sending, working, submitting, searching";

fn says_any(folded: &str, list: &str) -> bool {
    list.split(", ").any(|words| folded.contains(words) && !text::occurrences(folded, words).is_empty())
}

/// Whether its words turn something down.
pub(crate) fn complains(line: &str) -> bool {
    let folded = text::fold(line);
    says_any(&folded, COMPLAINTS) && {
        let blank = |line: String, words| {
            let spans = text::occurrences(&line, words);
            spans.into_iter().rev().fold(line, |line, span| format!("{} {}", &line[..span.start], &line[span.end..]))
        };
        says_any(&REASSURANCES.split(", ").fold(folded, blank), COMPLAINTS)
    }
}

/// Whether its words say that something was done.
pub(crate) fn confirms(line: &str) -> bool {
    let folded = text::fold(line);
    let is_said = |words| text::occurrences(&folded, words).iter().any(|span| !text::is_negated(&folded, span.start));
    CONFIRMATIONS.split(", ").any(|words| folded.contains(words) && is_said(words))
}

/// Whether it says that work is under way, as "Converting…" and "Please wait" do.
pub(crate) fn is_progress(line: &str) -> bool {
    let folded = text::fold(line);
    let words: Vec<&str> = folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let trails_off =
        folded.ends_with("...") && words.iter().take(2).any(|word| word.len() > 5 && word.ends_with("ing"));
    let is_only_that = PROGRESS.split(", ").any(|known| known == words.join(" "));
    words.len() <= 6 && (trails_off || is_only_that || says_any(&folded, "please wait")) && !confirms(line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_have_one_tone() {
        for (line, tone) in [
            ("Could not add the task", "complains"),
            ("Sorry, that room is already taken", "complains"),
            ("Your note was not successfully saved", "complains"),
            ("10 errors", "complains"),
            ("Imported with 0 errors", "confirms"),
            ("Order placed", "confirms"),
            ("0 rows imported", ""),
            ("This cannot be undone", ""),
            ("Terrors of the deep", ""),
            ("Converting…", "progress"),
            ("Loading", "progress"),
            ("Loading bay 4", ""),
            ("More...", ""),
        ] {
            let tones = [("complains", complains(line)), ("confirms", confirms(line)), ("progress", is_progress(line))];
            let found: String = tones.iter().filter(|tone| tone.1).map(|tone| tone.0).collect();
            assert_eq!(found, tone, "{line}");
        }
    }
}
