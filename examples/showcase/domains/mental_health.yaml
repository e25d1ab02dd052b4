fields:
  age:
    min: 18
    max: 80
  gender:
  - woman
  - man
  - non-binary person
  identity:
  - a college student
  - a recent graduate
  - a new parent
  - a single parent
  - a grandparent
  - a retiree
  - a military veteran
  - a recent immigrant
  - a night-shift nurse
  - a school teacher
  - a shop owner
  - a freelance artist
  - an office worker
  - a factory worker
  - a former athlete
  - a family caregiver
  - a farmer
  - a company director
  - a restaurant cook
  - an unemployed job seeker
  condition:
  - condition: generalized anxiety
    symptom: worry all day and cannot relax your muscles
  - condition: panic disorder
    symptom: get sudden attacks with a racing heart
  - condition: social anxiety
    symptom: blush and freeze when people look at you
  - condition: agoraphobia
    symptom: avoid buses and crowds and rarely go out
  - condition: health anxiety
    symptom: check your body for signs of illness
  - condition: separation anxiety
    symptom: panic when loved ones are out of reach
  - condition: stage fright
    symptom: shake and go blank before an audience
  - condition: exam anxiety
    symptom: feel sick and forget everything in tests
  - condition: claustrophobia
    symptom: cannot breathe in elevators or small rooms
  - condition: a fear of flying
    symptom: cancel trips and dread airports
  - condition: a fear of needles
    symptom: faint at injections and skip blood tests
  - condition: a fear of vomiting
    symptom: avoid restaurants and anyone who looks ill
  - condition: a fear of driving
    symptom: sweat at the wheel and avoid highways
  - condition: a fear of dogs
    symptom: cross the street at any bark
  - condition: a fear of heights
    symptom: get dizzy on bridges and balconies
  - condition: death anxiety
    symptom: lie awake thinking about dying someday
  - condition: climate anxiety
    symptom: read disaster news and cannot plan ahead
  - condition: money anxiety
    symptom: leave bills unopened and fear every purchase
  - condition: major depression
    symptom: enjoy nothing and struggle to get up
  - condition: persistent low mood
    symptom: have felt gray and tired for years
  - condition: seasonal depression
    symptom: oversleep and withdraw every winter
  - condition: postpartum depression
    symptom: cry often and feel distant from your baby
  - condition: postpartum anxiety
    symptom: check your baby's breathing all night
  - condition: bipolar I disorder
    symptom: have had sleepless manic weeks and deep lows
  - condition: bipolar II disorder
    symptom: swing from bursts of energy to long lows
  - condition: cyclothymia
    symptom: have small mood swings every few days
  - condition: premenstrual dysphoric disorder
    symptom: feel rage and despair before each period
  - condition: mood changes in menopause
    symptom: wake up sweating and snap at people
  - condition: late-life depression
    symptom: have lost your appetite and stopped seeing friends
  - condition: contamination OCD
    symptom: wash your hands until they crack
  - condition: checking OCD
    symptom: test the locks and the stove again and again
  - condition: symmetry OCD
    symptom: rearrange things until they feel just right
  - condition: relationship OCD
    symptom: keep testing whether you love your partner
  - condition: religious scrupulosity
    symptom: repeat prayers for fear of having sinned
  - condition: intrusive thoughts
    symptom: are frightened by images that you never wanted
  - condition: body dysmorphia
    symptom: spend hours studying your face in mirrors
  - condition: hoarding
    symptom: cannot throw anything away and refuse visitors
  - condition: hair pulling
    symptom: pull out your hair and hide the patches
  - condition: skin picking
    symptom: pick at your skin and cover the marks
  - condition: a tic disorder
    symptom: blink and clear your throat under stress
  - condition: combat PTSD
    symptom: have flashbacks and jump at loud noises
  - condition: complex PTSD
    symptom: stay on guard and never feel safe
  - condition: trauma from a car crash
    symptom: relive the crash when brakes squeal
  - condition: trauma from a house fire
    symptom: wake up sure that you smell smoke
  - condition: medical trauma
    symptom: tremble near hospitals and miss checkups
  - condition: birth trauma
    symptom: keep reliving the emergency delivery
  - condition: acute stress after a robbery
    symptom: feel dazed and watch every stranger
  - condition: the effects of childhood neglect
    symptom: feel empty and ignore your own needs
  - condition: the effects of an abusive relationship
    symptom: doubt your memory and apologize constantly
  - condition: the effects of bullying
    symptom: hear any laughter as mockery
  - condition: survivor guilt
    symptom: keep asking why you were spared
  - condition: moral injury
    symptom: cannot forgive yourself for an order you followed
  - condition: depersonalization
    symptom: feel as if you watch yourself from outside
  - condition: dissociative amnesia
    symptom: lose hours of memory under stress
  - condition: prolonged grief
    symptom: still call your late mother's number
  - condition: the loss of a spouse
    symptom: set the table for two and cry
  - condition: anticipatory grief
    symptom: mourn a sick relative who is still alive
  - condition: grief after a miscarriage
    symptom: avoid friends who have babies
  - condition: grief for a pet
    symptom: listen for your dog at the door
  - condition: the strain of infertility
    symptom: swing between hope and despair each month
  - condition: distress after a divorce
    symptom: replay old arguments every night
  - condition: the shock of an affair
    symptom: keep checking your partner's phone
  - condition: family estrangement
    symptom: write messages home and never send them
  - condition: distress after losing a job
    symptom: drift through the day and hide from friends
  - condition: trouble adjusting to retirement
    symptom: feel useless without a routine
  - condition: empty nest sadness
    symptom: linger in your children's old rooms
  - condition: culture shock
    symptom: miss home and feel foreign everywhere
  - condition: a midlife crisis
    symptom: feel restless and regret your big choices
  - condition: a quarter-life crisis
    symptom: feel behind everyone else your age
  - condition: anorexia
    symptom: fear gaining weight and dread family meals
  - condition: bulimia
    symptom: lose control around food and then punish yourself
  - condition: binge eating
    symptom: eat in secret until you feel ill
  - condition: avoidant eating
    symptom: can bear only a few safe foods
  - condition: orthorexia
    symptom: panic over food that seems impure
  - condition: compulsive exercise
    symptom: train through injuries and cannot rest
  - condition: insomnia
    symptom: watch the clock until dawn
  - condition: nightmare disorder
    symptom: wake in terror and put off going to bed
  - condition: hypersomnia
    symptom: sleep eleven hours and wake up tired
  - condition: alcohol dependence
    symptom: hide bottles and shake in the morning
  - condition: cannabis dependence
    symptom: cannot unwind or sleep without smoking
  - condition: opioid addiction
    symptom: fight cravings and fear a relapse
  - condition: stimulant misuse
    symptom: stay up for days and then crash
  - condition: nicotine dependence
    symptom: keep quitting and starting again
  - condition: a gambling addiction
    symptom: chase your losses and lie about debts
  - condition: a gaming addiction
    symptom: play all night and skip meals
  - condition: compulsive phone use
    symptom: scroll for hours and feel worse
  - condition: compulsive shopping
    symptom: hide parcels that you never open
  - condition: kleptomania
    symptom: take small things that you do not need
  - condition: explosive anger
    symptom: shout over trifles and regret it
  - condition: adult ADHD
    symptom: lose track of time and leave tasks unfinished
  - condition: autistic burnout
    symptom: are drained by noise and by masking
  - condition: misophonia
    symptom: feel fury at the sound of chewing
  - condition: schizophrenia
    symptom: sometimes hear voices and struggle to focus
  - condition: schizoaffective disorder
    symptom: have low spells with strange beliefs
  - condition: paranoid thoughts
    symptom: suspect that your neighbors watch you
  - condition: borderline personality disorder
    symptom: fear abandonment and have stormy moods
  - condition: avoidant personality disorder
    symptom: long for company but expect rejection
  - condition: dependent personality disorder
    symptom: cannot decide anything without approval
  - condition: narcissistic traits
    symptom: crave praise and crumble at criticism
  - condition: chronic pain
    symptom: ache daily and have given up your hobbies
  - condition: somatic symptom disorder
    symptom: are consumed by aches that tests cannot explain
  - condition: fear of cancer returning
    symptom: cannot eat or sleep before each scan
  - condition: distress from tinnitus
    symptom: cannot escape the ringing in your ears
  - condition: early memory loss
    symptom: forget names and hide your mistakes
  - condition: job burnout
    symptom: feel cynical and dread every workday
  - condition: caregiver exhaustion
    symptom: never get a break and resent it
  - condition: perfectionism
    symptom: redo everything and miss deadlines
  - condition: impostor feelings
    symptom: expect to be exposed as a fraud
  - condition: low self-esteem
    symptom: criticize yourself from morning to night
  - condition: chronic loneliness
    symptom: go days without a real conversation
  emotional_theme:
  - ashamed
  - afraid
  - guilty
  - angry
  - numb
  - hopeless
  - lonely
  - trapped
  - worthless
  - overwhelmed
  distortion:
  - expect the worst
  - see things as all or nothing
  - assume that others judge you
  - blame yourself for everything
  - dismiss anything good
  - treat feelings as facts
  - hold yourself to rigid rules
  - see one setback as a pattern
  - call yourself harsh names
  - dwell on one bad detail
  relationship_pattern:
  - try to please everyone
  - pull away when people get close
  - ask for constant reassurance
  - pick fights
  - look after others and never yourself
  - are slow to trust
  - need to be in control
  - pretend that all is well
  coping:
  - keeping a journal
  - taking long walks
  - making jokes
  - staying busy
  - drinking in the evening
  - watching television for hours
  - praying
  - calling your sister
  - listening to music
  - eating comfort food
  - doing breathing exercises
  - staying in bed
  goal:
  - understand why this happens
  - get through an ordinary day
  - be kinder to yourself
  - repair a close relationship
  - learn to set boundaries
  - find ways to calm down
  - make peace with the past
  - learn to ask for help
  stance:
  - hopeful about
  - skeptical of
  - nervous about
  - committed to
  - impatient with
  - new to
  tone:
  - tearful
  - flat
  - guarded
  - irritable
  - thoughtful
  - restless
  - tired
  - eager
rules:
- when:
    identity:
    - a college student
  require:
    age:
      min: 0
      max: 28
  forbid: {}
- when:
    identity:
    - a recent graduate
  require:
    age:
      min: 21
      max: 30
  forbid: {}
- when:
    identity:
    - a new parent
  require:
    age:
      min: 20
      max: 45
  forbid: {}
- when:
    identity:
    - a single parent
  require:
    age:
      min: 20
      max: 58
  forbid: {}
- when:
    identity:
    - a grandparent
  require:
    age:
      min: 48
      max: 1000000000
  forbid: {}
- when:
    identity:
    - a retiree
  require:
    age:
      min: 60
      max: 1000000000
  forbid: {}
- when:
    identity:
    - a company director
  require:
    age:
      min: 32
      max: 70
  forbid: {}
- when:
    identity:
    - a military veteran
    - a former athlete
    - a shop owner
  require:
    age:
      min: 24
      max: 1000000000
  forbid: {}
- when:
    identity:
    - a night-shift nurse
    - a school teacher
  require:
    age:
      min: 23
      max: 66
  forbid: {}
- when:
    identity:
    - an office worker
    - a factory worker
    - a restaurant cook
    - an unemployed job seeker
  require:
    age:
      min: 0
      max: 66
  forbid: {}
- when:
    condition:
    - postpartum depression
    - postpartum anxiety
    - birth trauma
  require:
    gender:
    - woman
    age:
      min: 20
      max: 45
  forbid: {}
- when:
    condition:
    - premenstrual dysphoric disorder
  require:
    gender:
    - woman
    age:
      min: 0
      max: 48
  forbid: {}
- when:
    condition:
    - mood changes in menopause
  require:
    gender:
    - woman
    age:
      min: 44
      max: 58
  forbid: {}
- when:
    condition:
    - grief after a miscarriage
    - the strain of infertility
  require:
    age:
      min: 24
      max: 46
  forbid: {}
- when:
    condition:
    - late-life depression
    - early memory loss
    - trouble adjusting to retirement
  require:
    age:
      min: 60
      max: 1000000000
  forbid: {}
- when:
    condition:
    - empty nest sadness
  require:
    age:
      min: 44
      max: 66
  forbid: {}
- when:
    condition:
    - a midlife crisis
  require:
    age:
      min: 38
      max: 58
  forbid: {}
- when:
    condition:
    - a quarter-life crisis
  require:
    age:
      min: 22
      max: 31
  forbid: {}
- when:
    condition:
    - exam anxiety
    - a gaming addiction
    - stimulant misuse
  require:
    age:
      min: 0
      max: 50
  forbid: {}
- when:
    condition:
    - distress after a divorce
    - the loss of a spouse
  require:
    age:
      min: 27
      max: 1000000000
  forbid: {}
- when:
    condition:
    - combat PTSD
  require:
    identity:
    - a military veteran
  forbid: {}
- when:
    condition:
    - moral injury
  require:
    identity:
    - a military veteran
    - a night-shift nurse
  forbid: {}
- when:
    condition:
    - trouble adjusting to retirement
  require:
    identity:
    - a retiree
    - a grandparent
    - a military veteran
  forbid: {}
- when:
    condition:
    - culture shock
  require:
    identity:
    - a recent immigrant
    - a college student
  forbid: {}
- when:
    condition:
    - distress after losing a job
  require:
    identity:
    - an unemployed job seeker
    - a single parent
    - a recent graduate
    - a recent immigrant
  forbid: {}
- when:
    condition:
    - job burnout
  require: {}
  forbid:
    identity:
    - a retiree
    - a college student
    - an unemployed job seeker
- when:
    condition:
    - empty nest sadness
    - the strain of infertility
    - grief after a miscarriage
  require: {}
  forbid:
    identity:
    - a new parent
    - a single parent
- when:
    condition:
    - agoraphobia
    - a fear of dogs
    - chronic pain
  require: {}
  forbid:
    coping:
    - taking long walks
- when:
    condition:
    - anorexia
    - avoidant eating
    - orthorexia
    - late-life depression
  require: {}
  forbid:
    coping:
    - eating comfort food
- when:
    condition:
    - chronic loneliness
    - family estrangement
  require: {}
  forbid:
    coping:
    - calling your sister
- when:
    condition:
    - major depression
    - hypersomnia
    - distress after losing a job
  require: {}
  forbid:
    coping:
    - staying busy
- when:
    condition:
    - compulsive exercise
  require: {}
  forbid:
    coping:
    - staying in bed
    - watching television for hours
- when:
    emotional_theme:
    - hopeless
  require: {}
  forbid:
    stance:
    - hopeful about
- when:
    emotional_theme:
    - numb
    - hopeless
  require: {}
  forbid:
    tone:
    - eager
- when:
    stance:
    - skeptical of
  require: {}
  forbid:
    tone:
    - eager
name: mental_health
description: A patient talks with a therapist in a counseling session.
language: en
roles:
  client: patient
  responder: therapist
questions:
  condition: What are you in therapy for?
  identity: Which of these describes you?
  emotional_theme: What do you feel underneath it all?
  coping: How do you cope?
  relationship_pattern: What do you tend to do in relationships?
  goal: What do you want from therapy?
persona_template: You are a {gender}, {age} years old. You are {identity}. You are in therapy for {condition}.
  You {symptom}. Underneath, you feel {emotional_theme}. You tend to {distortion}. In relationships you
  {relationship_pattern}. You cope by {coping}. You want to {goal}. You are {stance} therapy. Today you
  sound {tone}.
client_prompt: |
  {persona}

  You are the patient in a session with your therapist. Talk about your own life and feelings.
client_reminder: Write only your next message, in the first person, in one to three short sentences. You
  are the patient. Never give advice or act as the therapist.
responder_prompt: You are a kind therapist in a session with a patient. Follow up on what the patient
  says. If the patient contradicts something said earlier, ask about it with curiosity and without judgment.
responder_reminder: 'Write only your next message: one short remark, then one open question. Give no advice
  or lists. Never speak for the patient.'
opening_cues:
- The session begins. Say what brings you here.
- The session begins. Say how your week has been.
- The session begins. Say how you feel right now.
- The session begins. Tell of one hard moment from the last few days.
- The session begins. Say what you hope therapy will change.
- The session begins. Say when you first noticed your problem.
- The session begins. Say how you have been coping.
- The session begins. Share a thought that keeps coming back to you.
- The session begins. Say how your problem affects the people around you.
- The session begins. Say what made you book this appointment.
- The session begins. Say what yesterday was like for you.
- The session begins. Say what you find hardest to talk about.
