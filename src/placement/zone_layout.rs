//! Zones that are spelt right and still serve their hosts badly. Nothing here changes a list.

use super::members::Members;
use crate::diagnostics::{Place, WarningCode, Warnings};
use crate::ids::{IdVec, ZoneId};

/// Twice the load is ordinary: it is what one server carries where the other zones have two.
const UNEVEN_FROM_RATIO: f64 = 3.0;

/// In a small fleet, a few hosts make a large ratio and no load.
const UNEVEN_FROM_EXTRA_HOSTS_PER_SERVER: f64 = 5.0;

/// Servers with weight, and the hosts that prefer them.
#[derive(Clone, Copy, Default)]
struct Size {
    hosts: usize,
    servers: usize,
    weight: f64,
}

/// A zone that has both hosts and servers with weight.
struct Zone<'a> {
    description: &'a str,
    size: Size,
    /// The first choices for each unit of weight, with its share of the hosts that prefer no zone.
    load: f64,
}

impl Zone<'_> {
    fn weight_per_server(&self) -> f64 {
        self.size.weight / self.size.servers as f64
    }

    fn hosts_per_server(&self) -> f64 {
        self.load * self.weight_per_server()
    }
}

/// `list_length` is how many servers each list keeps.
pub fn warnings(members: &Members, list_length: usize) -> Warnings {
    let mut warnings = Warnings::default();
    if members.zones.len() > 0 {
        let (zones, live_servers) = measure(members);
        warn_of_no_fallback(&zones, live_servers, list_length, &mut warnings);
        warn_of_uneven_load(&zones, &mut warnings);
    }
    warnings
}

/// The zones, and how many servers have weight in the whole fleet.
fn measure<'a>(members: &'a Members) -> (Vec<Zone<'a>>, usize) {
    let mut sizes = IdVec::<ZoneId, _>::filled(Size::default(), members.zones.len());
    let mut anywhere = Size::default();
    for server in members.servers.iter().filter(|server| server.weight > 0) {
        let own = server.zone.map(|zone| &mut sizes[zone]);
        for size in own.into_iter().chain([&mut anywhere]) {
            size.servers += 1;
            size.weight += server.weight as f64;
        }
    }
    for zone in members.host_zones.iter() {
        match zone.filter(|&zone| sizes[zone].servers > 0) {
            Some(zone) => sizes[zone].hosts += 1,
            None => anywhere.hosts += 1,
        }
    }
    let load = |size: Size| size.hosts as f64 / size.weight;
    let in_use = sizes.ids().filter(|&zone| sizes[zone].hosts > 0);
    let zones = in_use.map(|zone| Zone {
        description: members.zones.describe(zone),
        size: sizes[zone],
        load: load(sizes[zone]) + load(anywhere),
    });
    (zones.collect(), anywhere.servers)
}

fn warn_of_no_fallback(
    zones: &[Zone],
    live_servers: usize,
    list_length: usize,
    warnings: &mut Warnings,
) {
    // A list starts with all the servers of its own zone.
    let mut alone = zones
        .iter()
        .filter(|zone| (list_length..live_servers).contains(&zone.size.servers));
    let most_servers = alone.clone().map(|zone| zone.size.servers).max();
    let (Some(first), Some(most_servers)) = (alone.next(), most_servers) else {
        return;
    };
    let others = match alone.count() {
        0 => String::new(),
        count => format!(" (and {count} more)"),
    };
    let msg = format_args!(
        "no list of the zone {}{others} reaches another zone, so losing its servers leaves its hosts none; \
         a count of {} reaches one from every zone",
        first.description,
        most_servers + 1
    );
    warnings.add(WarningCode::NoZoneFallback, Place::NOWHERE, msg);
}

fn warn_of_uneven_load(zones: &[Zone], warnings: &mut Warnings) {
    let by_load = |a: &&Zone, b: &&Zone| a.load.total_cmp(&b.load);
    let Some(lightest) = zones.iter().min_by(by_load) else {
        return;
    };
    let ratio = |zone: &Zone| to_one_decimal(zone.load / lightest.load);
    let carries_far_more = |zone: &&Zone| {
        let extra_hosts = (zone.load - lightest.load) * zone.weight_per_server();
        ratio(zone) >= UNEVEN_FROM_RATIO
            && to_one_decimal(extra_hosts) >= UNEVEN_FROM_EXTRA_HOSTS_PER_SERVER
    };
    let Some(busiest) = zones.iter().filter(carries_far_more).max_by(by_load) else {
        return;
    };
    let msg = format_args!(
        "the servers of the zone {} carry {} times as much for their weight as those of {}: \
         {} hosts a server against {}",
        busiest.description,
        ratio(busiest),
        lightest.description,
        to_one_decimal(busiest.hosts_per_server()),
        to_one_decimal(lightest.hosts_per_server()),
    );
    warnings.add(WarningCode::UnevenZones, Place::NOWHERE, msg);
}

/// Also before a comparison, so that a figure which is exactly at a threshold does not miss it by a rounding error.
fn to_one_decimal(number: f64) -> f64 {
    (number * 10.0).round() / 10.0
}
