# frozen_string_literal: true

module Sickbay
  # As much JSON as the protocol needs. The json gem could clash with the version that Bundler
  # picks later, and would give `to_json` to code under test that forgot to require it.
  module Json
    TOKEN = /"(?:[^"\\]|\\.)*"|[\[\]{}]|[-+.\w]+/.freeze
    WORDS = { 'true' => true, 'false' => false, 'null' => nil }.freeze
    CONTROLS = { 'b' => "\b", 'f' => "\f", 'n' => "\n", 'r' => "\r", 't' => "\t" }.freeze
    UNSAFE = /["\\\x00-\x1f]/.freeze

    class << self
      # @param text [String] what sickbay wrote, which is taken to be well formed
      # @return [Object]
      def parse(text)
        read(text.scan(TOKEN))
      end

      # @param value [Hash{Symbol => Object}, Array, String, Numeric, Boolean]
      # @return [String]
      def generate(value)
        case value
        when String then quote(value)
        when Array then "[#{value.map { |item| generate(item) }.join(',')}]"
        when Hash then "{#{value.map { |key, item| "\"#{key}\":#{generate(item)}" }.join(',')}}"
        else value.to_s
        end
      end

      # @param text [String]
      # @return [String]
      def quote(text)
        text = utf8(text)
        text = text.gsub(UNSAFE) { |char| format('\u%04x', char.ord) } if UNSAFE.match?(text)
        "\"#{text}\""
      end

      # @param text [String] in any encoding, valid or not
      # @return [String] valid UTF-8
      def utf8(text)
        return text if text.ascii_only?

        unlabelled = [Encoding::BINARY, Encoding::US_ASCII].include?(text.encoding)
        text.encode('UTF-8', unlabelled ? 'UTF-8' : text.encoding, invalid: :replace, undef: :replace).scrub
      end

      private

      def read(tokens)
        case (token = tokens.shift)
        when '[' then read_until(']', tokens)
        when '{' then read_until('}', tokens).each_slice(2).to_h
        when /\A"/ then unquote(token)
        else WORDS.fetch(token) { Float(token) }
        end
      end

      def read_until(closer, tokens)
        items = []
        items << read(tokens) until tokens.first == closer
        tokens.shift
        items
      end

      def unquote(token)
        token[1...-1].gsub(/\\(?:u\h{4}|.)/) do |escape|
          escape[1] == 'u' ? [escape[2..].hex].pack('U') : CONTROLS.fetch(escape[1], escape[1])
        end
      end
    end
  end
end
