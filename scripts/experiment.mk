# A small paper from one labelled text file. It holds out a test part, chooses each system's settings on the same folds
# of the rest, blends some of the systems, and compares them all on the test part. docs/guides/experiment.md has more.
#
#   make -j2 -f scripts/experiment.mk
#   make -j2 -f scripts/experiment.mk DATA=export.csv READ='--text title,body --label team' ALPHAS='0.1 1' REPEATS=3
#
# Every stage is a file in OUT. nbsvm renames a file into place only when it is whole, so after Ctrl-C the same
# command carries on, and a changed setting repeats only the stages that depend on it.

DATA = data/train.tsv
# A test file of your own. Without one, TEST_SIZE of DATA is held out.
TEST =
TEST_SIZE = 0.2
READ =
OUT = build/experiment
SEED = 0
FOLDS = 5
REPEATS = 1
METRIC = accuracy
NGRAMS = 1 2
NORM = before
ALPHAS = 0.25 1
COSTS = 0.3 1 3
BETAS = 0:1:0.25
SOLVER = -B 1
SCDV = --dim 50 --clusters 20 --min-count 2

# The table's rows. Each is tested against the first.
SYSTEMS = svm mnb $(NGRAMS:%=nbsvm-%) nbsvm-tfidf nbsvm-chars scdv blend
BLEND = svm nbsvm-tfidf nbsvm-chars scdv
# The system whose score is drawn against beta.
PLOT = $(firstword $(filter nbsvm-%,$(SYSTEMS)))

# The options of `vectorize` for each form of the rows. The forms `presence` and `scdv` have rules of their own.
$(foreach n,$(NGRAMS),$(eval vectorize.words-$n = --ngrams $n))
vectorize.tfidf = --ngrams $(lastword $(NGRAMS)) --tfidf
vectorize.chars = --ngrams 0 --chars 2:5 --tfidf --min-df 2

# A system is a form of the rows, a method of `sweep`, and for NBSVM the options that scale the rows.
system.svm = tfidf svm
system.mnb = presence mnb
$(foreach n,$(NGRAMS),$(eval system.nbsvm-$n = words-$n nbsvm --norm $(NORM)))
system.nbsvm-tfidf = tfidf nbsvm --norm none --keep-values
system.nbsvm-chars = chars nbsvm --norm none --keep-values
system.scdv = scdv svm

form = $(word 1,$(system.$*))
method = $(word 2,$(system.$*))
scaling = $(wordlist 3,99,$(system.$*))
commas = $(shell echo $1 | tr ' ' ,)
# $(call setting,NAME,VALUE) names a file that changes when VALUE does, so that a stage can depend on a variable.
setting = $(shell mkdir -p $(OUT); file=$(OUT)/$1.setting; value='$(subst ','\'',$2)'; \
	[ -f $$file ] && [ "$$(cat $$file)" = "$$value" ] || printf '%s\n' "$$value" > $$file; echo $$file)

NAME := $(notdir $(DATA:/=))
TRAIN_TEXT := $(if $(TEST),$(DATA),$(OUT)/train-$(NAME))
TEST_TEXT := $(or $(TEST),$(OUT)/test-$(NAME))
TEXT_SETTING := $(call setting,text,$(DATA) $(TEST) $(READ))
GRID := --alphas $(call commas,$(ALPHAS)) --costs $(call commas,$(COSTS)) --betas $(call commas,$(BETAS)) $(SOLVER) \
	--folds $(FOLDS) --repeats $(REPEATS) --seed $(SEED) --metric $(METRIC)
TRAINED := $(filter-out blend,$(SYSTEMS))
FORMS := $(patsubst vectorize.%,%,$(filter vectorize.%,$(.VARIABLES)))
SETTINGS := $(foreach f,$(FORMS),$(call setting,$f.form,$(vectorize.$f))) \
	$(foreach s,$(sort $(TRAINED) $(BLEND) $(PLOT)),$(call setting,$s.grid,$(GRID) $(system.$s) $(filter $s,$(PLOT))))
# Every form numbers the classes alike, so any of them has the true labels.
TRUTH := $(OUT)/$(word 1,$(system.$(firstword $(TRAINED) $(BLEND))))

.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:
.PHONY: paper

paper: $(OUT)/table.md $(OUT)/results.tsv $(if $(PLOT),$(OUT)/$(PLOT).png)
	@cat $<

$(SETTINGS):

# The text, and its forms. A pattern rule with two targets runs once for both, where an ordinary one would run twice.

%/train-$(NAME) %/test-$(NAME): $(DATA) $(TEXT_SETTING) $(call setting,split,$(TEST_SIZE) $(SEED))
	nbsvm split $< $*/train-$(NAME) $*/test-$(NAME) $(READ) --test-size $(TEST_SIZE) --seed $(SEED)

$(OUT)/%.train.svm $(OUT)/%.vocab: $(TRAIN_TEXT) $(TEXT_SETTING) $(OUT)/%.form.setting
	nbsvm vectorize $< $(READ) $(vectorize.$*) --save-vocab $(OUT)/$*.vocab -o $(OUT)/$*.train.svm

$(OUT)/%.test.svm: $(TEST_TEXT) $(OUT)/%.vocab
	nbsvm vectorize $< $(READ) --vocab $(OUT)/$*.vocab -o $@

$(OUT)/presence.train.svm $(OUT)/presence.test.svm: $(OUT)/presence.%: $(OUT)/tfidf.%
	nbsvm data2binary $< -o $@

$(OUT)/scdv.vocab: $(TRAIN_TEXT) $(TEXT_SETTING) $(call setting,scdv.form,$(SCDV) $(SEED))
	nbsvm scdv-fit $< $(READ) $(SCDV) --seed $(SEED) -o $@

$(OUT)/scdv.train.svm: $(OUT)/scdv.vocab $(TRAIN_TEXT)
	nbsvm scdv-transform $^ $(READ) -o $@

$(OUT)/scdv.test.svm: $(OUT)/scdv.vocab $(TEST_TEXT)
	nbsvm scdv-transform $^ $(READ) -o $@

# Each system's grid, its best setting, and at that setting the held-out scores of the training rows.

$(OUT)/%.sweep $(OUT)/%.best $(OUT)/%.held-out $(OUT)/%.png: $(OUT)/$$(form).train.svm $(OUT)/%.grid.setting
	nbsvm sweep $< --method $(method) $(scaling) $(GRID) --tag system=$* -o $(OUT)/$*.sweep --best $(OUT)/$*.best \
		--answers $(OUT)/$*.held-out --scores $(if $(filter $*,$(PLOT)),--plot $(OUT)/$*.png)

$(OUT)/results.tsv: $(TRAINED:%=$(OUT)/%.sweep) $(call setting,systems,$(SYSTEMS))
	{ head -n 1 $<; tail -q -n +2 $(filter %.sweep,$^) | LC_ALL=C sort -s -k4,4gr; } > $@.tmp
	mv $@.tmp $@

# Each system's scores for the test part. With --lcr in place of data2lcr, NBSVM takes any number of classes.

train.svm = nbsvm train -q $(SOLVER) --cost $$cost
train.mnb = nbsvm train --mnb --alpha $$alpha
train.nbsvm = nbsvm calc-lcr $$alpha $(OUT)/$(form).train.svm -o $(OUT)/$*.lcr && \
	nbsvm train -q $(SOLVER) --cost $$cost --lcr $(OUT)/$*.lcr $(scaling)
predict.nbsvm = --beta $$beta --lcr $(OUT)/$*.lcr

$(OUT)/%.scores: $(OUT)/%.best $(OUT)/$$(form).test.svm
	. $< && $(train.$(method)) $(OUT)/$(form).train.svm $(OUT)/$*.model && \
	nbsvm predict -q --scores $(predict.$(method)) $(OUT)/$(form).test.svm $(OUT)/$*.model $@

# The blend learns its weights from the held-out scores.
$(OUT)/blend.scores: $(TRUTH).train.svm $(BLEND:%=$(OUT)/%.scores) $(BLEND:%=$(OUT)/%.held-out) \
		$(call setting,blend,$(BLEND))
	nbsvm blend $(filter %.scores,$^) --learn $< $(BLEND:%=--validation $(OUT)/%.held-out) -o $@

$(OUT)/table.md: $(TRUTH).test.svm $(SYSTEMS:%=$(OUT)/%.scores) $(call setting,systems,$(SYSTEMS))
	nbsvm compare $(filter-out %.setting,$^) --systems $(call commas,$(SYSTEMS)) --metric $(METRIC) -o $@
