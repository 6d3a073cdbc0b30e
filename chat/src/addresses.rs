//! Where `fetch_url` may connect. A page can talk a model into any address, so this is decided on addresses alone.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

/// Clouds serve their machines' credentials here, outside the link-local range.
const METADATA: [IpAddr; 5] = [
    IpAddr::V4(Ipv4Addr::new(100, 100, 100, 200)),
    IpAddr::V4(Ipv4Addr::new(168, 63, 129, 16)),
    IpAddr::V4(Ipv4Addr::new(192, 0, 0, 192)),
    IpAddr::V6(Ipv6Addr::new(0xfd00, 0xec2, 0, 0, 0, 0, 0, 0x254)),
    IpAddr::V6(Ipv6Addr::new(0xfd20, 0xce, 0, 0, 0, 0, 0, 0x254)),
];

/// From the most to the least serious.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub(crate) enum Barred {
    #[error("only http(s) addresses with no user name or password are fetched")]
    NotWeb,
    #[error("link-local, metadata, .internal and .local hosts are never fetched")]
    Never,
    #[error("this machine and private networks are fetched only with the setting agentAllowLocalNetwork")]
    Local,
}

/// `resolved` are the addresses of its host, once they are known. All of them must pass.
pub(crate) fn check(url: &Url, resolved: &[IpAddr], allows_local: bool) -> Result<(), Barred> {
    let own = match url.host() {
        _ if !["http", "https"].contains(&url.scheme()) || !url.username().is_empty() || url.password().is_some() => {
            Some(Barred::NotWeb)
        }
        None => Some(Barred::NotWeb),
        Some(Host::Ipv4(address)) => of_address(address.into()),
        Some(Host::Ipv6(address)) => of_address(address.into()),
        Some(Host::Domain(name)) => match name.trim_end_matches('.').rsplit('.').next() {
            Some("internal" | "local" | "metadata") => Some(Barred::Never),
            Some("localhost") => Some(Barred::Local),
            _ => None,
        },
    };
    let worst = own.into_iter().chain(resolved.iter().filter_map(|address| of_address(*address))).min();
    worst.filter(|barred| !(allows_local && *barred == Barred::Local)).map_or(Ok(()), Err)
}

fn of_address(address: IpAddr) -> Option<Barred> {
    match address {
        _ if METADATA.contains(&address) || address.is_multicast() || address.is_unspecified() => Some(Barred::Never),
        _ if address.is_loopback() => Some(Barred::Local),
        IpAddr::V4(v4) => match v4.octets() {
            [0 | 240.., ..] | [169, 254, ..] => Some(Barred::Never),
            [100, 64..128, ..] | [192, 0, 0, _] | [198, 18..20, ..] => Some(Barred::Local),
            _ => v4.is_private().then_some(Barred::Local),
        },
        IpAddr::V6(v6) => match v6.segments() {
            // Mapped, compatible, NAT64 and 6to4 addresses each carry one of the other kind.
            [0, 0, 0, 0, 0, 0 | 0xffff, high, low] | [0x64, 0xff9b, .., high, low] | [0x2002, high, low, ..] => {
                of_address(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into())
            }
            _ if v6.is_unicast_link_local() => Some(Barred::Never),
            [0xfec0..=0xfeff, ..] => Some(Barred::Local),
            _ => v6.is_unique_local().then_some(Barred::Local),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Without and with the setting for local networks.
    fn verdicts(url: &str, resolved: &[&str]) -> [Result<(), Barred>; 2] {
        let resolved: Vec<IpAddr> = resolved.iter().map(|address| address.parse().unwrap()).collect();
        [false, true].map(|allows_local| check(&url.parse().unwrap(), &resolved, allows_local))
    }

    #[test]
    fn an_address_is_judged_however_it_is_written() {
        let never = "169.254.169.254 0xa9fea9fe [::ffff:169.254.169.254] [64:ff9b::a9fe:a9fe] [2002:a9fe:a9fe::] [fe80::1] [fd00:ec2::254] \
                     100.100.100.200 168.63.129.16 0.0.0.0 [::] 224.0.0.1 255.255.255.255 metadata.google.INTERNAL. printer.local metadata";
        let local = "127.0.0.1 2130706433 127.1 [::1] [::ffff:10.0.0.1] 172.31.0.1 192.168.1.1 100.64.0.1 [fd12::1] localhost a.localhost.";
        let public = "example.com local.example.com 172.32.0.1 100.128.0.1 [2606:4700::1] [::ffff:8.8.8.8]";
        for (hosts, wanted) in
            [(never, [Err(Barred::Never); 2]), (local, [Err(Barred::Local), Ok(())]), (public, [Ok(()); 2])]
        {
            hosts
                .split_whitespace()
                .for_each(|host| assert_eq!(verdicts(&format!("http://{host}/"), &[]), wanted, "{host}"));
        }
        for url in ["file:///etc/passwd", "ftp://example.com/", "http://user:pw@example.com/"] {
            assert_eq!(verdicts(url, &[]), [Err(Barred::NotWeb); 2]);
        }
    }

    #[test]
    fn one_bad_address_of_a_name_bars_it() {
        assert_eq!(verdicts("http://example.com/", &["8.8.8.8", "10.0.0.1"]), [Err(Barred::Local), Ok(())]);
        assert_eq!(verdicts("http://example.com/", &["10.0.0.1", "169.254.0.1"]), [Err(Barred::Never); 2]);
    }
}
