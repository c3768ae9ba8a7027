"""The words of a prostate report, each with the letter that stands for its role in `clauses.py`.

A word that is not here is not understood. So no word that can deny, doubt or take back a finding may be listed as
harmless. Phrases are patterns for text in lower case whose numbers are masked as `#`, and the first that fits counts.

    C cancer            A atypia             P PIN                B benign             b a benign lesion
    S a score           t a third pattern    F a cancer's feature V "involved"         k "Gleason", with no score
    G prostate glands   M other tissue       K basal cells        T treatment effect   E nothing to diagnose
    O other tumour      X other organ        U other procedure    W not final          H history
    N "without"         n "absent"           o "no"               g "negative"         z "not applicable"
    D doubt             R revision           Y "present"          L "the other"        Z "overall"
    s a site            q may stand in a denial                   w harmless           f "for"
    & "and"             | "or"               / ends a denial      ! not understood
"""

# ruff: noqa: SIM905 - a list of words would take a line for each

import re

_CANCER = r"(?:(?:adeno)?carcinomas?|cancers?|tumou?rs?|malignancy)"
_SEEN = (
    r"(?:identified|seen|present|found|detected|noted|evident|observed|demonstrated|appreciated|apparent|recogni[sz]ed"
    r"|encountered|visible|represented|sampled|included|a feature)"
)
_THERAPY = r"(?:treatment|therapy|radiotherapy|radiation|irradiation|hormon\w+|androgen(?: \w+)?)"
_NAME = r"(?:[a-z]#?|#[a-z]?)"

PHRASES = [
    # Harmless phrases come first, since they hold words that are not harmless alone.
    ("w", rf"{_CANCER} (?:board|registry|cent(?:re|er)|protocol|checklist|conference)|pin[ -]?#|pi-?rads(?: score)?"),
    ("w", rf"(?:parts?|specimens?|blocks?|slides?|cassettes?|jars?|pots?) {_NAME}(?:(?:, ?|-| and | & ){_NAME})*"),
    ("w", r"(?:please )?see (?:the )?(?:comment|note|text|below|above|description|microscopy|synoptic report)s?"),
    ("w", r"no\.? of|at least(?= #| one| two)|(?:less|more|greater) than(?= #)|out of|(?:makes?|making|made) up|up to"),
    ("w", r"no changes?(?! in (?!(?:the )?diagnos))|(?:has |have |does |do )?not (?:been )?(?:chang|alter)\w+"),
    ("w", r"(?:poorly|ill|well)[ -]defined|well[ -]formed|h ?& ?e|not otherwise specified|outside(?= the| of)"),
    ("F", r"(?:poorly|ill)[ -]formed|(?:poorly|well|moderately)[ -]differentiated|tumou?r (?:necrosis|response)"),
    ("F", r"(?:between|among\w*|amid\w*|replac\w+) (?:the )?(?:benign|normal)|(?:mostly|largely|predominantly) benign"),
    ("w", r"low[ -]volume|in question|non-?[ ]?(?:specific|caseating|necroti[sz]ing)|second (?:opinion|pathologist)"),
    (
        "w",
        r"(?:consistent|compatible|in keeping) with|suggestive of(?= benign)|(?<=carcinoma )too$|due to"
        r"|as well|who(?:/isup)? ?#"
        r"|isup ?#|likert(?: score)?",
    ),
    ("w", r"(?:no|without) (?:other|additional|further) (?:significant )?(?:findings?|abnormalit\w+|pathology)"),
    ("w", r"(?:almost|nearly)(?= #| all| the| entire| half)|compare with|bcg (?:therapy|treatment)|u/s"),
    ("w", r"non-?[ ]?cribriform|(?:ring|pin|sheet|cord)-like|similar(?= benign| changes| findings)"),
    ("b", r"atypical adenomatous hyperplasia|(?:radiation|reactive)(?:[ -]induced)? (?:epithelial )?atypia"),
    ("b", r"basal[ -]cell hyperplasia|(?:squamous|urothelial|transitional|mucinous)(?: cell)? metaplasia"),
    ("b", r"stromal (?:hyperplasia|nodules?)|corpora amylacea|post-?[ ]?atrophic hyperplasia|clear cell hyperplasia"),
    (
        "B",
        rf"non-?[ ]?(?:neoplastic|malignant|cancerous)|{_CANCER}[ -]free|not malignant|normal limits"
        r"|(?:nothing|nil) (?:suspicious|sinister)",
    ),
    (
        "B",
        r"(?:no|without) (?:(?:significant|specific|diagnostic|(?:histo)?patholog\w+|histolog\w+|microscopic) )*"
        r"(?:abnormalit(?:y|ies)|pathology|alterations?)"
        r"|no (?:significant |specific )?(?:histo)?pathologic(?:al)? (?:diagnosis|changes?|findings?)",
    ),
    (
        "!",
        r"(?:significant|high[ -]grade"
        rf"|higher[ -]grade)(?<!^high.grade) (?:prostat\w+ )?{_CANCER}(?! ?[,(]? ?(?:gleason|§))"
        r"|other than|rather than|(?:weak|limited|scant|minimal|some) evidence",
    ),
    (
        "A",
        r"atypical small acinar proliferation|atypical (?:intraductal|cribriform|glandular) (?:proliferation|lesion)"
        r"|intra-?ductal (?:(?:adeno)?carcinoma|component|spread|tumou?r)|(?:adeno)?carcinoma in[ -]situ"
        r"|in[ -]situ (?:carcinoma|malignancy|neoplasia)|idc-p",
    ),
    ("P", r"(?:(?:high|low)[ -]grade |[hl]g[ -]?)?(?:pin|(?:prostatic )?intra-?epithelial neoplasia)"),
    (
        "O",
        r"small[ -]cell(?: neuroendocrine)?(?: carcinoma)?|neuroendocrine(?: carcinoma| differentiation)?|\w*sarcoma\w*"
        r"|(?:urothelial|transitional|squamous|basal)(?: cell)? (?:carcinoma|cancer)|stromal tumou?r|metasta\w+"
        r"|(?:(?:colo)?rectal|colonic) (?:adeno)?carcinoma",
    ),
    (
        "F",
        r"(?:(?:peri-?neural|(?:lympho?-?|angio-?)?vascular|(?:angio)?lymphatic|seminal vesicle|capsular"
        r"|(?:periprostatic )?"
        r"(?:fat|adipose tissue)|extra-?(?:prostatic|capsular))(?: space)?(?: ?(?:/|or|and) ?(?=\w+ inva))?)+"
        rf" (?:invasion|infiltration|involvement|extension|spread|permeation)(?: (?:by|of) {_CANCER})?"
        r"|(?:invasion|extension|infiltration) (?:of|into) (?:the )?(?:\w+ )?(?:fat|adipose tissue"
        r"|seminal vesicles?|nerves?)"
        r"|cribriform(?: (?:glands?|patterns?(?: #)?|growth|architecture|morphology|component|features|carcinoma))*"
        r"|(?:(?:tertiary|minor) )?(?:gleason )?(?:patterns?|grade) #|tertiary (?:gleason )?(?:pattern|grade)",
    ),
    ("T", rf"{_THERAPY}(?:[ -](?:related|induced|associated))? (?:effect|change)s?|effects? of {_THERAPY}"),
    ("n", rf"no (?:known|prior|previous)(?: [a-z]+)? {_THERAPY}(?: before(?: the)? biopsy)?"),
    (
        "k",
        r"too (?:scanty?|small|little|few|limited|minute|tiny)(?:$|(?=[),])| (?:to|for) (?:be )?(?:\w+ly "
        r"|accurate |reliable )?"
        r"(?:assign (?:a )?)?(?:gleason )?(?:grad|scor)(?:e|ed|ing))|insufficient (?:to|for) (?:gleason )?grad(?:e|ing)"
        r"|(?:not|can ?not be) (?:\w+ly )?(?:graded|scored)|grade groups?",
    ),
    (
        "z",
        r"not (?:applicable|evaluable|evaluated|assessed|assessable|assigned|given|performed|done)|n/a"
        r"|can ?not be (?:assessed|determined|assigned|evaluated|given|provided)",
    ),
    (
        "E",
        r"(?:insufficient|inadequate|unsatisfactory)(?: (?:tissue|material|sample|specimen))?(?: for (?:diagnosis|"
        r"evaluation|assessment))?|no (?:tissue|material|specimen)(?: for diagnosis)?|non-?diagnostic(?! of)"
        r"|did not survive(?: processing)?|lost (?:in|during) processing|(?:container|pot|jar) (?:is |was )?empty",
    ),
    (
        "D",
        r"suspicious (?:for|of)(?:,? but not diagnostic (?:of|for),?)?|(?:suggestive|suspicion) (?:of|for)|r/o|rule out"
        r"|(?:not |non-?)diagnostic(?: of| for)?|(?:can ?not|unable to) (?:be )?(?:\w+ly )?(?:excluded?|ruled? out)"
        r"|not (?:be )?(?:\w+ly )?(?:excluded|ruled out|confirmed)|(?:worrisome|concerning) for|(?:fall|falls"
        r"|falling) short of",
    ),
    ("W", r"(?:to|will) follow|in progress|will be (?:issued|reported)"),
    (
        "N",
        r"neg(?:ative)? for|w/o|(?:nothing|no (?:features|findings|evidence)) to (?:suggest|indicate)"
        r"|no (?:evidence|signs?) of|(?:free|clear|devoid) (?:of|from)|(?:absence|loss|lack) of"
        r"|not? (?:involved|infiltrated) by"
        r"|uninvolved by|(?:do|does|did) not (?:show|contain|reveal|demonstrate)|none of|argues? against",
    ),
    ("n", rf"(?:not|none) (?:been )?{_SEEN}"),
    ("V", r"positive for"),
    ("/", r"w/"),
    ("q", r"(?:evidence|signs?|features?|diagnostic) (?:of|for)|in[ -]situ (?:or|and) invasive"),
    ("R", r"should (?:read|have)"),
    (
        "C",
        r"ca(?!\.? ?[#0])|malignant (?:cells|glands|acini|change|neoplasm|infiltrate|tumou?r)|(?:carcinoma|tumou?r"
        r"|cancer) (?:cells|glands)",
    ),
    ("G", r"prostat(?:e|ic) (?:tissues?|parenchyma|epithelium|glandular)|(?<=benign )prostate|(?<=atrophic )prostate"),
    ("K", r"basal[ -](?:cell )?(?:cells?|layers?|markers?)|p#(?!s)|ck ?#(?:/#)?|# ?(?:beta|b|β) ?e#|hmw-?ck"),
    ("M", r"seminal vesicles?|ejaculatory ducts?|fibro-?(?:muscular|adipose|fatty|vascular|connective)|soft tissue"),
    ("M", r"(?:(?:colo|ano)?rectal|colonic|urothelial|squamous) (?:mucosa|wall|tissue|epithelium|lining|glands)"),
    ("H", r"follow(?:ed)?[ -]?up|diagnosed|he had"),
    ("X", r"lymph nodes?"),
    ("U", r"pt#[a-c]?|\w*prostat[eé][ck]tom\w+"),
    ("L", r"cores? #(?= ?[:(])|(?:one|another|second|third) core(?= (?:is|of benign|benign|has no))"),
    ("w", r"p#s|high[ -]grade|low[ -]grade|[a-z]#|#(?:st|nd|rd|th)|x ?#"),
]

# In several languages, so that a site heads its diagnosis and does not make each of its wordings a new one.
SIDES = frozenset(
    """left right lt rt links rechts linker rechter linke rechte gauche droit droite izquierdo
    izquierda derecho derecha sinistro sinistra destro destra esquerdo esquerda direito direita
    vänster höger venstre højre høyre vasen oikea lewy prawy lewa prawa apex apical apikal base mid
    anterior posterior lobe zone target lesion roi""".split()
)
SITES = SIDES | frozenset(
    """prostate prostatic prostata l r bilateral basal basis middle midzone midgland lateral lat
    medial med anterior ant posterior post anterolateral posterolateral anteromedial posteromedial
    parasagittal paramedian median midline central peripheral transition transitional zone zones pz
    tz cz lobe lobes side sided gland horn upper lower superior inferior mri target targeted targets
    lesion roi nodule region area interest systematic random sector sextant index location la lm lb
    ra rm rb lla llm llb rla rlm rlb rpz lpz rtz ltz""".split()
)
_WORDS = {
    "s": " ".join(SITES),
    "C": "adenocarcinoma adenocarcinomas carcinoma carcinomas adenoca pca cancer cancerous malignancy malignant tumour "
    "tumours tumor tumors neoplasia neoplasm neoplastic",
    "A": "asap aip idc idcp pinatyp atypia atypical atyp suspicious dysplasia",
    "B": "benign unremarkable normal bph nem",
    "b": """inflammation inflamed inflammatory prostatitis granuloma granulomas granulomata atrophy atrophic
    postatrophic hyperplasia hyperplastic adenosis metaplasia fibrosis calcification calcifications
    microcalcifications oedema edema congestion haemorrhage hemorrhage necrosis infarct infarction scarring
    lymphocytes neutrophils histiocytes concretions dilatation dilation amacr racemase erg pten immunostain
    immunostains immunohistochemistry ihc mucin crystalloids inflam atrophied hypertrophy sclerosis hyalinisation
    hyalinization eosinophils macrophages abscess microabscess microabscesses cyst cysts ectasia pigment
    lipofuscin haemosiderin hemosiderin amyloid melanin organisms fungi bacilli microorganisms calculi psa psap""",
    "F": """pni lvi epe ece svi invasion perineural extraprostatic comedonecrosis glomeruloid margin margins
    invades invading infiltrating infiltrative infiltrated infiltration glomeruloids glomerulations retraction
    mitoses comedo invade invaded fused fusing signet pleomorphic pleomorphism macronucleoli anastomosing replaced""",
    "V": (
        "positive involved involving involves involve involvement occupying occupies occupy affected affecting affects"
    ),
    "k": """gleason gleasons gs isup grade graded grading score scores gg group ungradable ungraded gradable""",
    "G": "glands acini glandular",
    "K": "cytokeratin keratin",
    "M": """mucosa muscle adipose fat stroma stromal clot urothelium mucus""",
    "O": "lymphoma leukemia leukaemia melanoma",
    "X": "bladder urethra urethral kidney renal ureter testis skin colon rectum liver lung bone penis stomach breast",
    "U": "transurethral turp chips chippings resection enucleation holep",
    "W": "pending awaited awaiting preliminary provisional deferred",
    "H": """previous previously prior earlier history known outside surveillance patient""",
    "D": """suspect suspected suspicion favor favors favored favoring favour favours favoured favouring possible
    possibly probable probably likely equivocal indeterminate uncertain borderline query questionable versus vs
    may might could""",
    "R": """revised amended corrected changed transposed switched swapped upgraded downgraded reclassified error
    mislabelled mislabeled""",
    "N": "without neither lack lacks lacking",
    "n": "absent",
    "0": "zero",
    "o": "no none nil",
    "g": "negative neg",
    "Y": """present yes seen identified noted found detected observed evident demonstrated confirmed apparent
    appreciated recognised recognized""",
    "L": """other remaining remainder intervening background adjacent admixed surrounding elsewhere otherwise rest
    else""",
    "Z": "overall composite global aggregate highest worst",
    "&": "and",
    "|": "or nor",
    "/": """with but however although whereas while also plus including alongside whilst though yet besides
    moreover additionally furthermore""",
    "f": "for",
    "q": """a an the any of by is are was were has have been these there invasive acinar definite definitive
    residual active acute chronic epithelial cytologic cytological histologic histological morphological microscopic
    convincing obvious overt unequivocal core cores biopsy biopsies bx show shows see contain contains focus foci
    evidence length extent percent percentage volume amount mm cm % result diagnosis needle morphologic viable
    recurrent identifiable demonstrable detectable appreciable visible histopathologic histopathological frank
    disease process lesional type showing containing reveal reveals revealed showed""",
    "w": """about above abundant abut abutting accompanied accompanying accounting accounts accurately acinus across
    actively acutely add added additional adenomatous adequate adjoining admixture afms after again age aggregating
    aggressive agree agreed agreement all allotted alone along altogether amid amidst among amongst amounting
    amphophilic anatomic ancillary angular angulated anteriorly anteroapical antibody apically apices
    apicolateral appearance approx approximate architectural architecture archive archived areas arise arising
    around arranged arrangement array artefact artifact as aspect assess assessment assign assigned associated at
    attached attenuated average axis back barzell basally basically basolateral basophilia basophilic bcg be bear
    bearing behind being below beneath best between big bilaterally bilayered biopsied black bland blend block blood
    blue border bordering both bottle boundary branching breadth brisk broken bulky bundle burden bxs c calcified
    calculated caliber calibre capsule carries carry case cassette category caudal cauterised cauterized cautery cc
    cell cellular cent centimeter centimetre centrally change character characterised characterized chiefly
    chromatin chronically circa circumferential circumscribed classic classical classification classified clear
    clearly cleft clinical clinician closely cluster coalescent coalescing cocktail coded coexistent coexisting
    cognitive collagen collagenous colleague collection collectively columnar combined come comes comment
    communicated compact complete completely complex component composed composition compressed comprise comprised
    comprising computed conclusively concomitant concordant concurrent concurs conference confined confirm confluent
    connective consecutive consensus considerable consist conspicuous constituent constitute constituting consultant
    consultation cont contact container contd content contiguous continued continuity continuous contour contributes
    conventional convoluted copious copy cord cords correlate correlation correspond corresponding correspondingly
    corrugated count couple cover cowper cranial cross crossing crowding crush crushed cuboidal cumulative
    cumulatively cut cylinder cylindrical cystic cystically cytologically cytology cytoplasm deep deeper definitely
    definitively degenerative degree demonstrate demonstrating denoted dense densely departmental deposit depth
    described description designated designation desmoplasia desmoplastic detached diagnoses diameter
    diffuse dilate dilated dimension discontiguous discontinuous discrete discussed discussion dispersed display
    distal distance distinct distorted distributed distribution divided do does dominant dorsal dorsolateral double
    down dual duct ductal due duplicate during ea each early easily edge edition eg eight eighteen eighth eighty
    either element eleven elongate elongated embedded encase encasing encircle encompass end endings enlarged
    enlargement entire entirety entrapped eosin eosinophilic epithelium equal equates equating especially
    essentially est established estimate estimated etc evaluated evaluation even evenly every everything everywhere
    evidently examination examine examined examining exceeding exclusively exhibit expanded expanse expansile
    express expresses expression extend extension extensive extra extracellular extravasated extravasation extreme
    faculty fairly far fatty favorable favourable feature few fiber fibre fibrin fibroglandular fibroplasia fibrotic
    fibrous field fifteen fifth fifty filed filiform fill final finding fine firm first five fixed flank flanking
    flat florid foamy focal focality folded follicle follow form formalin formation forty forwarded four fourteen
    fourth fraction frag fragment fragmentary fragmentation frags freehand frequent from front full fully further
    fusion ganglia ganglion gap gaps gauge general genetic genomic germinal get giant ginsburg give
    given gives glass go going good granular granulation granules granulomatous gray greatest green grey grid
    grouping grow growth guided guideline had haematoxylin half halves handful haphazard haphazardly harbor harbour
    having he heavily heavy height hematoxylin hemigland hemiprostate hence here heterogeneous high higher highlight
    highly him his histiocytic histologically histology histopathology histotype hold holds homogeneous hosts
    hundred hyperchromasia hyperchromatic hypernephroid hypoechoic i ie immunohistochemical immunoperoxidase
    immunoprofile immunoreactive immunoreactivity immunostaining impression in incidental incidentally include
    inclusive increased individual individually indolent infiltrate infolded infolding infrequent ink inked inner
    inside instance intact intermediate intermingled intermittent intermittently intermixed interpretation
    interrupted intersect interspersed interstitial interval into intracytoplasmic intradepartmental intraluminal
    intraprostatic invaginated involutional ipsilateral irregular island isolated issued it its itself jar jointly
    just juxtaposed keep kept label labeled labelled laboratory large larger largest laterality laterally latp layer
    lengths less lesser level lie lies light limited line linear lined lining lipid listed load lobular lobule local
    localised localized located long longest loose low lumen lumina luminal lying lymphocytic lymphohistiocytic
    lymphoid lymphoplasmacytic made main major majority make man many mapped mapping marked marker
    mass massive material matrix max maximal maximum mccl mdt measurable measure measured measurement measuring
    medially medium men merge merging method micro microacinar microacini microfoci microfocus micrometre micron
    micronodule microns micropapillary microscopically midlobe midportion mild mildly millimeter millimetre minimal
    minimally miniscule minor minority minuscule minute mixed mixture ml mm2 moderate modest modified molecular
    monolayer monomorphic mononuclear monotonous more morphologically morphology morphotype most mpmri mr much
    mucinous multi multifocal multifocally multilayered multinucleated multiple multiplex muscular myoglandular
    myxoid namely narrow ncb nearby neighboring neighbouring nephrogenic nerve nest network neural neutrophilic ng
    nine nineteen ninety ninth nodular nodularity nodules nomenclature nonspecific nos notable notably note now nr
    nuclear nuclei nucleolar nucleoli nucleolus num number numerous obtained occasional occupied occur octant on
    once one only onto open orange order orderly ordinary organ orientation oriented origin originate our outer oval
    over overexpression overlying overrun own packed page pair pale papillary paraganglion paraurethral parenchyma
    part partial partially particular partly patch patchy pathologic pathological pathologist pathology pattern pc
    pcs pct per percentile performed peri periacinar periductal periglandular peripherally periphery periprostatic
    periurethral perivascular photomicrograph physiological piece pigmented pink plainly plane plasma plentiful
    polymorphs portion position posteriorly posteroapical pot predominance predominant
    preparation presence preserve preserved primarily primary principally procedure processed profile prognostic
    proliferation prominence prominent proper proportion prostates protocol provide provided proximal
    pseudohyperplastic punched pure purely qty quadrant quality quantification quantified quantitation quantity
    quarter quite radical randomly range ranging rare rated reach reaching reaction reactive readily received
    recommended recorded recut red referred regenerative regional regular regularly related relative relatively
    reliably remain reparative repeat replaces replacing report represent representative request respect
    respective respectively response results retain returned review rigid rim ring risk roughly round routine row
    run running same sample sampled sampling saturation scanned scant scanty scar scattered scheme sclerosing seated
    second secondary secretion secretory section segment send senescent senile senior sent separate sequential
    serial series set seven seventeen seventh seventy several severe sextants sheet shown sieve significant
    simple simply single sit site sits sitting situated six sixteen sixth sixty sizable size sizeable sized skeletal
    skip sleeve slide slight slit small smaller smooth so soft software solely solid solitary some somewhat space
    spaced span spanning sparse special specific specifically specified specimen speck sporadic spot spotty spread
    sq square squared stain stand stated stellate step stored strand stratification stratified stretch striated
    strip strong structure studies study subcapsular submit submitted substantial subtle subtype suburethral
    suburothelial such sum summary summed superficial superimposed support surface surround swathe system take taken
    tan tangential tangentially technique telephoned template ten tenth terminology test than that their them
    themselves then therefore they thick thin third thirteen thirty this those thread three through throughout thus
    tier tightly tiny tip tissue to together total totalling totally touch touching toward towards tp trabeculae
    trace track tracking tract transected transitioning transperineal transrectal traverse traversing triple tru
    trucut trus tubular tubule tufted tufting twelve twenty twice two ultrasonography ultrasound um unbroken
    unchanged under underlying undulating unequivocally unfavorable unfavourable unifocal uniform uniformly
    unilateral unilaterally uninflamed uninterrupted unit unmarked up upon urologist us used using usual vacuolated
    vacuoles variable variably variant various varying vascular ventral verumontanum very vesicular vessel via vial
    view voluminous we weak well where which white who whole wholly whose wide widespread width wispy within wrap
    wrapping x xanthogranulomatous yellow yield yielded zonal""",
}
WORDS = {word: role for role, words in _WORDS.items() for word in words.split()}

# Words for a cancer or its grade in many languages. A clause that holds one matters, even if it is not understood.
ALARM = re.compile(
    r"[ck]ar[czs][iy]n[oó]|adeno[ck]|[ck]an[cksz][ecr]|krebs|kr[æe]ft|syöp|\brak(?:a|u|iem|ovin\w*)?\b|\brák|malign|"
    r"tum(?:ou?r|eur|ör)|neoplas|nowotw|gl[ei]+[a]?son|\bisup\b"
    r"|карцин|\bрак|глисон|καρκ[ιί]ν|癌|がん|암"  # noqa: RUF001
)
# The lesions that are a benign diagnosis by themselves.
BENIGN_DIAGNOSES = re.compile(r"prostatitis|(?:nodular|prostatic|adenomatous) hyperplasia|adenosis|\bonly\b")
