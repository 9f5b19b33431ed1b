# frozen_string_literal: true

module Sickbay
  # Chooses one shard's part of a suite. Only a run that is split loads this.
  module Shard
    # Reports the choice too.
    #
    # @param scopes [Array<String>] all of the suite's
    # @param filters [Array<String>] whatever else chooses among the tests, which all shards must have alike
    # @param events [Events]
    # @return [Hash{String => Boolean}] whether each scope is this shard's
    def self.choose(scopes, filters, events)
      known, count, turn = Sickbay.request['split'].values_at('known', 'count', 'turn')
      units = scopes.uniq.sort
      dealt = -1
      ours = units.to_h { |unit| [unit, known.fetch(unit) { (dealt += 1) % count == turn }] }
      events.write('split', units: units, mine: units.select { |unit| ours[unit] }, filters: filters)
      ours
    end
  end
end
