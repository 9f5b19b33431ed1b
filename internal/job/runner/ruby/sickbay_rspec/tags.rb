# frozen_string_literal: true

module SickbayRSpec
  # Reads an example's metadata, with what it inherits from its groups, as tags.
  module Tags
    # Metadata that say how to run an example, and not what it is.
    SETTINGS = %i[aggregate_failures caller if order pending retry retry_wait skip unless].freeze
    WORD = /\A@?[[:alnum:]_-]+\z/.freeze

    class << self
      # @param metadata [Hash]
      # @return [Array<String>]
      def of(metadata)
        tags = []
        metadata.each { |key, value| tags |= known(key)[value] unless ignored[key] }
        tags
      end

      private

      def ignored
        @ignored ||= (RSpec::Core::Metadata::RESERVED_KEYS + SETTINGS).to_h { |key| [key, true] }
      end

      # Most metadata are inherited, so the same values come up again and again.
      def known(key)
        (@known ||= {})[key] ||= Hash.new { |tags, value| tags[value] = spell(names(key, value)) }.compare_by_identity
      end

      # A plain symbol cannot hold a hyphen, so :flake_77 is @flake-77 too.
      def spell(names)
        names.flat_map { |name| ["@#{name}", "@#{name.tr('_', '-')}"] }
      end

      def names(key, value)
        return [] unless value
        return words(value) if key == :tags

        words(key).flat_map { |name| [name, *words(value).map { |word| "#{name}_#{word}" }] }
      end

      def words(value)
        case value
        when Array then value.flat_map { |item| words(item) }
        when String, Symbol, Integer then [Sickbay::Json.utf8(value.to_s)].grep(WORD) { |word| word.delete_prefix('@') }
        else []
        end
      end
    end
  end
end
