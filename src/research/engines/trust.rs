//! The hosts of governments, parliaments, intergovernmental bodies, universities, journals and major health bodies.

use url::Url;

/// Only suffixes whose registry checks who applies. Anyone can have `org`, `org.cn` or `ac.cn`.
const SUFFIXES: &str = "gov mil edu gov.cn edu.cn mil.cn gov.hk edu.hk gov.mo edu.mo gov.tw edu.tw gov.uk ac.uk nhs.uk gov.au edu.au govt.nz ac.nz \
    gov.sg edu.sg go.jp ac.jp go.kr ac.kr gov.in gc.ca gouv.fr admin.ch europa.eu";

/// Those that are under none of the suffixes.
const INTERGOVERNMENTAL: &str = "who.int wipo.int itu.int icao.int wmo.int unfccc.int iom.int coe.int nato.int au.int interpol.int icc-cpi.int upu.int cbd.int efta.int \
    wto.org ilo.org fao.org undp.org unep.org unhcr.org ohchr.org unctad.org unodc.org unido.org unfpa.org wfp.org unaids.org \
    unwomen.org unhabitat.org unece.org unescap.org uneca.org cepal.org iaea.org imo.org ipcc.ch iea.org irena.org bis.org fsb.org fatf-gafi.org \
    icj-cij.org wcoomd.org woah.org osce.org asean.org apec.org oas.org adb.org aiib.org afdb.org ebrd.com eib.org iadb.org ipu.org sectsco.org";
const PARLIAMENTS: &str = "parliament.uk parliament.scot senedd.wales parl.ca ourcommons.ca sencanada.ca parliament.nz oireachtas.ie bundestag.de bundesrat.de \
    parlament.ch parlament.gv.at assemblee-nationale.fr senat.fr camera.it senato.it congreso.es senado.es parlamento.pt tweedekamer.nl eerstekamer.nl \
    riksdagen.se stortinget.no ft.dk eduskunta.fi sansad.in leg.br";

const HOSTS: &str = "un.org unicef.org unesco.org oecd.org worldbank.org imf.org paho.org canada.ca bund.de rki.de \
    chinacdc.cn cas.cn cae.cn cass.cn cssn.cn ucas.ac.cn cams.ac.cn nifdc.org.cn cde.org.cn cma.org.cn cmda.net cast.org.cn nccd.org.cn pumch.cn \
    cnki.net wanfangdata.com.cn cqvip.com yiigle.com medjournals.cn sinomed.ac.cn chictr.org.cn sciengine.com \
    doi.org arxiv.org medrxiv.org biorxiv.org europepmc.org nature.com science.org cell.com pnas.org plos.org sciencedirect.com springer.com \
    biomedcentral.com wiley.com oup.com cambridge.org ieee.org acm.org jstor.org nejm.org thelancet.com bmj.com jamanetwork.com ahajournals.org \
    cochrane.org cochranelibrary.com nice.org.uk mayoclinic.org clevelandclinic.org hopkinsmedicine.org msdmanuals.com msdmanuals.cn uptodate.com \
    heart.org cancer.org diabetes.org escardio.org";

/// By whole labels: `notwho.int` is not under `who.int`.
pub fn is_under(url: &Url, domain: &str) -> bool {
    let host = url.host_str().unwrap_or_default().trim_end_matches('.');
    host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

pub fn is_trusted(url: &str, more: &[String]) -> bool {
    let mut domains = [SUFFIXES, INTERGOVERNMENTAL, PARLIAMENTS, HOSTS]
        .into_iter()
        .flat_map(|list| list.split(' '))
        .chain(more.iter().map(String::as_str));
    Url::parse(url).is_ok_and(|url| domains.any(|domain| is_under(&url, domain)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_labels_decide() {
        let trusted = |host: &str| is_trusted(&format!("https://{host}/a"), &["mine.test".into()]);
        for host in
            ["www.nhc.gov.cn", "WHO.int.", "pku.edu.cn:8443", "a.mine.test", "www.wto.org", "bills.parliament.uk"]
        {
            assert!(trusted(host), "{host}");
        }
        for host in [
            "notwho.int",
            "who.int.evil.test",
            "gov.cn@evil.test",
            "evil.test/gov.cn",
            "anyone.org",
            "anyone.org.cn",
            "anyone.ac.cn",
            "fakegov.cn",
        ] {
            assert!(!trusted(host), "{host}");
        }
    }
}
