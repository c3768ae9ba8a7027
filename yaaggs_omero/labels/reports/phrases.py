"""The words of a prostate report, as patterns for text in lower case. `docs/reports.md` explains the rules."""


def _any_of(phrases: str) -> str:
    return "(?:" + "|".join(phrases.split(", ")) + ")"


CANCER = _any_of(
    "(?:adeno)?carcinomas?, adenoca, cancer, malignancy, malignant (?:cells|glands|change|neoplasm), malignant, "
    "tumou?rs?, (?<!epithelial )neoplas(?:ia|m)"
)
PIN = r"(?:(?:(?:high|low)[ -]grade |[hl]g[ -]?)?(?:pin|(?:prostatic )?intra-?epithelial neoplasia))"
ATYPIA = _any_of(
    "atypical small acinar proliferation, atypical intraductal proliferation, intraductal (?:adeno)?carcinoma, "
    "atypical (?:small )?(?:glands|acini|cells|foci|focus), asap, aip, idc(?:-p)?, pinatyp, atyp(?:ia|ical)?, "
    "suspicious(?: (?:glands|features|foci))?, dysplasia"
)
# Things that a report says are there or not, without changing its diagnosis.
FEATURE = _any_of(
    "(?:peri-?neural|(?:lympho-?)?vascular|lymphatic|seminal vesicle|periprostatic fat) (?:invasion|infiltration), "
    "pni, lvi, epe, extra-?(?:prostatic|capsular) (?:extension|spread|invasion), "
    r"cribriform(?: (?:glands?|pattern(?: 4)?|growth|architecture|morphology))*, "
    r"(?:(?:tertiary|minor) )?(?:gleason )?pattern [345], inflammation, prostatitis, granulomas?, granulomata, "
    "(?:treatment|therapy|radiation|hormon(?:e|al))(?:[ -]related)? (?:effects?|changes?), basal cells?"
)
QUALIFIER = _any_of(
    "any, invasive, in[ -]situ, prostat(?:e|ic), acinar, significant, definite, definitive, residual, active, acute, "
    "chronic, epithelial, cytologic(?:al)?, glandular, evidence of, evidence for, signs? of, features of, of, for"
)
DOUBT = _any_of(
    "suspicious(?: for| of)?, suspect(?:ed)?, suggestive of(?! +§), (?:not |non-?)diagnostic(?: of| for)?, "
    "(?:can ?not|unable to) (?:be )?(?:entirely |completely )?(?:excluded?|ruled? out), not (?:excluded|ruled out), "
    "rule out, r/o, favou?r(?:s|ed|ing)?, possibl[ey], probabl[ey], likely, equivocal, indeterminate, uncertain, "
    "insufficient(?: for)?, inadequate, worrisome for, concerning for, borderline, query, mimic(?:s|king)?, versus, vs"
)
NOT_FINAL = _any_of("pending, to follow, will follow, awaited, awaiting, preliminary, provisional, deferred")
OTHER_TUMOUR = _any_of(
    "small[ -]cell, neuroendocrine, urothelial (?:cell )?(?:carcinoma|cancer), transitional cell, squamous cell, "
    r"lymphoma, leuka?emia, \w*sarcoma\w*, melanoma, metasta\w+, (?:colo)?rectal adenocarcinoma, "
    "colonic adenocarcinoma, stromal tumou?r, basal cell carcinoma"
)
OTHER_SPECIMEN = _any_of(
    "bladder, urethral?, kidney, renal, ureter, testis, skin, colon, rectum, liver, lung, bone, lymph nodes?, "
    "prostatectomy, transurethral, turp, chips, chippings"
)
TREATED = r"(?:(?:treatment|therapy|radiotherapy|radiation|hormon\w+|androgen \w+)(?:[ -]related)? (?:effect|change)s?)"
HISTORY = _any_of("previous(?:ly)?, prior, earlier, history, known, outside")
# Benign findings whose names hold an alarming word.
HARMLESS_PHRASE = _any_of(
    "atypical adenomatous hyperplasia, (?:radiation|reactive)(?:[ -]induced)? (?:epithelial )?atypia, "
    r"compare with (?:part|specimen) \w{1,2}, pin[ -]?4, pi-?rads(?: score)? ?\d?, see (?:comment|note|below|above)s?"
)
BENIGN = _any_of(
    "benign, unremarkable, normal(?: limits)?, bph, non-?neoplastic, non-?malignant, nem, nothing suspicious, "
    "(?:cancer|tumou?r)[ -]free, (?:no|without) (?:(?:significant|specific|diagnostic|(?:histo)?patholog(?:ic|ical)"
    "|histologic(?:al)?) )*(?:abnormalit(?:y|ies)|pathology|alterations?)"
)
PROSTATE_TISSUE = r"(?:prostat(?:e|ic) (?:tissue|glands|parenchyma|acini|epithelium|cores?|glandular)|benign prostate)"
OTHER_TISSUE = _any_of(
    "mucosa, seminal vesicles?, ejaculatory ducts?, muscle, fibro-?(?:muscular|adipose|fatty|vascular|connective), "
    "adipose, fat, stromal?, clot, urothelium"
)

SITE_WORDS = frozenset(
    """prostate prostatic left right lt rt l r bilateral apex apical base basal mid middle midzone lateral lat medial
    med anterior ant posterior post anterolateral posterolateral anteromedial posteromedial parasagittal paramedian
    midline central peripheral transition transitional zone zones pz tz cz lobe lobes side gland horn upper lower
    superior inferior mri target targeted targets lesion roi nodule region area interest systematic random sector
    sextant la lm lb ra rm rb lla llm llb rla rlm rlb
    rpz lpz rtz ltz""".split()  # noqa: SIM905 - a list would take a line a word
)
# A part is benign only if each of its words is one of these, or in a phrase above.
HARMLESS_WORDS = SITE_WORDS | frozenset(
    """a an the and or of in on at from to with within for by but as is are was were be has have there these this they
    it its which that all both each some any also only otherwise other including include includes plus s x
    biopsy biopsies biopsied bx core cores needle trus transrectal transperineal template ultrasound guided fusion
    specimen specimens part parts sample samples sampled site sites location labeled labelled designated submitted
    received examined sections section levels level deeper multiple several fragment fragments fragmented piece pieces
    one two three four five six seven eight nine ten mm cm length lengths total number long measuring measures up
    diagnosis finding findings result histologic histological histology type show shows showing shown reveal reveals
    contain contains containing comprise comprises comprising consist consists consisting composed demonstrate
    demonstrates represent represents seen noted present identified found detected observed evident yes features
    tissue tissues glands glandular acini ducts parenchyma epithelium epithelial architecture appearance appearances
    mild mildly moderate marked minimal severe focal focally patchy scattered multifocal isolated diffuse extensive
    small focus foci areas occasional prominent partial simple cystic associated adjacent background change changes
    acute chronic active inflammation inflammatory inflamed infiltrate infiltrates lymphocytic prostatitis non specific
    nonspecific granulomatous granuloma granulomas atrophy atrophic postatrophic hyperplasia hyperplastic nodular
    adenosis cell cells metaplasia squamous urothelial reactive fibrosis calcification calcifications corpora amylacea
    suggestive consistent studied additional oedema edema congestion haemorrhage hemorrhage b c d e f
    rectal colonic colorectal anorectal skeletal smooth radiation treatment therapy effect effects
    immunostain immunostains immunohistochemistry stain stains confirm confirms confirmed support supports""".split()  # noqa: SIM905
)
# A cancer with no grade is accepted only if each word beside it is one of these, or harmless.
CANCER_WORDS = frozenset(
    """acinar ductal invasive usual conventional positive involving involves involved involvement occupying maximum
    max longest greatest linear extent approximately about less than percent percentage minute tiny single out
    reliably accurately discontinuous continuous gleason grade group score pattern""".split()  # noqa: SIM905
)
