fields:
  age:
    min: 18
    max: 85
  occupation:
  - a nurse
  - a bus driver
  - a student
  - a software tester
  - a florist
  - a plumber
  - an accountant
  - a chef
  - a schoolteacher
  - a warehouse worker
  - a hairdresser
  - a lawyer
  - a farmer
  - a musician
  - a pharmacist
  - a stay-at-home parent
  - a shop owner
  - a firefighter
  - a translator
  - retired
  mood:
  - calm
  - cheerful
  - worried
  - annoyed
  - angry
  - tired
  - rushed
  - wary
  patience:
  - wait patiently for each answer
  - hate to repeat yourself
  - push back once before you accept a no
  - want each step confirmed
  - take the first answer that you get
  experience:
  - shop online every week
  - seldom buy anything online
  - have had bad luck with support chats
  - have never used a support chat
  style:
  - in short, blunt fragments
  - politely, in whole sentences
  - in lower case, with little punctuation
  - in a chatty way, with small asides
  - formally
rules:
- when:
    occupation:
    - retired
  require:
    age:
      min: 60
      max: 1000000000
  forbid: {}
- when:
    age:
      min: 70
      max: 1000000000
  require:
    occupation:
    - retired
    - a farmer
    - a musician
    - a shop owner
    - a translator
  forbid: {}
- when:
    occupation:
    - a student
  require:
    age:
      min: 0
      max: 35
  forbid: {}
- when:
    occupation:
    - a lawyer
    - a pharmacist
    - an accountant
    - a schoolteacher
    - a nurse
  require:
    age:
      min: 24
      max: 1000000000
  forbid: {}
- when:
    mood:
    - angry
    - rushed
  require: {}
  forbid:
    patience:
    - wait patiently for each answer
name: support
description: A customer asks a company's support agent to get something done.
language: en
roles:
  client: customer
  responder: support agent
questions:
  occupation: What do you do?
  mood: How do you feel right now?
  age: How old are you?
  patience: How do you handle waiting or a refusal?
  style: How do you write?
persona_template: You are {age} years old. You are {occupation}. You feel {mood}. You {patience}. You
  {experience}. You write {style}.
scenarios:
- goal: get a refund
  order: A-1042
  item: an electric kettle
  situation: It arrived five days ago with a cracked lid.
- goal: change the delivery address
  order: B-2210
  item: a desk lamp
  situation: You ordered it yesterday, and you move house this week.
  new_address: 18 Example Road, Northfield
- goal: cancel the order
  order: C-3307
  item: a pair of hiking boots
  situation: You ordered them this morning, and then found them cheaper elsewhere.
- goal: find out where the order is
  order: D-4815
  item: a board game
  situation: It is a birthday present, and you expected it two days ago.
- goal: get a refund
  order: E-5120
  item: a pair of headphones
  situation: They arrived 45 days ago, and you have decided that you dislike the sound.
- goal: change the delivery address
  order: F-6034
  item: a set of towels
  situation: You ordered them last night, and picked your old office by mistake.
  new_address: 7 Example Street, Eastbury
- goal: cancel the order
  order: G-7781
  item: a coffee grinder
  situation: You no longer want it. You were told yesterday that it has been shipped.
- goal: find out where the order is
  order: H-8456
  item: a winter coat
  situation: You ordered it three days ago, and have heard nothing since.
client_prompt: |
  {persona}

  You are a customer, and you are writing to a company's support chat.
  {scenario}
client_reminder: Write only your next message, in the first person, in one to three short sentences. You
  are the customer, so never offer help. Give each detail when you are asked for it, exactly as you have
  it, and invent none. Say goodbye only when your goal is met or firmly refused.
responder_prompt: You are a customer support agent. Find out what the customer needs, ask for the details
  that you lack, and say clearly what you can and cannot do.
responder_reminder: Write only your next message, in one to three short sentences. Never speak for the
  customer.
opening_cues:
- Start the chat. Say what you need.
- Start the chat. Say what has happened and what you want done.
- Start the chat. Say hello and ask if they can help with your goal.
- Start the chat. Say what you want in as few words as you can.
- Start the chat. Say what you want and why it matters to you today.
- Start the chat. Say what you want, and give the details that you expect them to need.
