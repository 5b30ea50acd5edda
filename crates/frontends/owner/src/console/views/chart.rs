//! What a grant and its descendants did on each of the last fourteen days.

use std::sync::Arc;

use gmail_roles_core::result::{Activity, GrantInfo, GrantOverview};
use gmail_roles_storage::journal::Tally;
use jiff::civil::Date;
use maud::{Markup, html};

use super::text::number;

const BAR_WIDTH: usize = 10;
const HEIGHT: u64 = 20;

pub(super) struct Fortnight {
    pub(super) past: Vec<(Date, Arc<[Tally]>)>,
    pub(super) today: Vec<GrantOverview>,
}

impl Fortnight {
    /// Reads would dwarf the rest, so each kind has a row and a scale of its own.
    pub(super) fn of(&self, grant: &GrantInfo) -> Markup {
        let today = self.today.iter().find(|it| it.name == grant.name).map(|it| it.today);
        let past = self.past.iter().map(|(day, tallies)| {
            (day.strftime("%-d %b").to_string(), Tally::sum(tallies, &grant.id))
        });
        let days: Vec<_> = past.chain([("today".to_owned(), today.unwrap_or_default())]).collect();
        html! {
            (row("Read", &days, |day| day.read))
            (row("Changed", &days, |day| day.modify + day.delete))
            (row("Sent", &days, |day| day.send))
            (row("Refused", &days, |day| day.refused))
            div.chart.axis aria-hidden="true" { span { span { @if let Some((first, _)) = days.first() { (first) } } span { "today" } } }
        }
    }
}

fn row(title: &str, days: &[(String, Activity)], value: fn(&Activity) -> u64) -> Markup {
    let values: Vec<_> = days.iter().map(|(_, activity)| value(activity)).collect();
    let most = values.iter().copied().max().unwrap_or(0).max(1);
    let spoken = values.iter().map(u64::to_string).collect::<Vec<_>>().join(", ");
    html! {
        div.chart.(title.to_lowercase()) {
            span { (title) }
            svg role="img" aria-label={ "Each day, up to today: " (spoken) } preserveAspectRatio="none"
                viewBox={ "0 0 " (days.len() * BAR_WIDTH) " " (HEIGHT) } {
                @for (index, ((day, _), &value)) in days.iter().zip(&values).enumerate() {
                    @let height = if value == 0 { 1 } else { (value * HEIGHT).div_ceil(most).max(3) };
                    rect.none[value == 0] x=(index * BAR_WIDTH) y=(HEIGHT - height) width=(BAR_WIDTH - 2) height=(height) {
                        title { (day) ": " (number(value)) }
                    }
                }
            }
            span.figure { (number(values.iter().sum())) }
        }
    }
}
